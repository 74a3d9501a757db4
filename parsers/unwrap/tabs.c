/* A trace whose tabs, which mark its payload lines, were escaped, turned into spaces or trimmed. */
#include "parsers/unwrap/filter.h"

#include <md5.h>

static const char HAS_PAYLOAD[] = "\"has_payload\": \"";

struct tabs {
    struct filter filter;
    char replacement[20]; /* what a tab became, which may be nothing */

    /* The record whose payload lines are coming, if `checksum` is not empty. */
    char checksum[MD5_DIGEST_STRING_LENGTH];
    size_t prefix_length;
    struct buf lines;   /* with their first tab restored */
    struct buf payload; /* those lines as they were hashed, if no other tab was changed */
    bool has_more_replacements;
};

/* The payload's own text may hold what looks like an escaped tab. Its checksum tells. */
static void pass_payload(struct tabs *tabs)
{
    char actual[MD5_DIGEST_STRING_LENGTH];
    struct str payload = str_skip(buf_view(&tabs->payload), 1), rest = buf_view(&tabs->lines);
    struct buf restored = {0};
    if (tabs->has_more_replacements &&
        strcmp(MD5Data((const uint8_t *)payload.ptr, payload.len, actual), tabs->checksum) != 0) {
        buf_add_replacing(&restored, rest, tabs->replacement, "\t");
        rest = buf_view(&restored);
    }
    if (rest.len)
        filter_pass(&tabs->filter, str_skip(rest, 1));
    buf_free(&restored);
    tabs->lines.len = tabs->payload.len = 0;
    tabs->has_more_replacements = false;
}

/* Splits a payload line around its first tab. An escape may follow a prefix of any length. */
static bool split_at_tab(const struct tabs *tabs, struct str line, struct str *prefix,
                         struct str *text)
{
    if (tabs->replacement[0] && tabs->replacement[0] != ' ')
        return str_cut(line, tabs->replacement, prefix, text);
    *prefix = str_head(line, tabs->prefix_length);
    *text = str_skip(line, tabs->prefix_length);
    return str_eat(text, tabs->replacement) || !str_trim(*text).len;
}

static void take_line(struct filter *filter, struct str line)
{
    struct tabs *tabs = (struct tabs *)filter;
    struct header header;
    struct str prefix, text;
    bool has_tab = split_at_tab(tabs, line, &prefix, &text);
    if (header_find(filter->parser, line, &header) && str_starts(header.text, "{\"") &&
        !(has_tab && tabs->replacement[0] && prefix.len < header.before.len)) {
        pass_payload(tabs);
        struct str checksum =
            str_head(str_after(header.text, HAS_PAYLOAD), sizeof tabs->checksum - 1);
        memset(tabs->checksum, 0, sizeof tabs->checksum);
        memcpy(tabs->checksum, checksum.ptr, checksum.len);
        tabs->prefix_length = header.before.len;
        filter_pass(filter, line);
    } else if (has_tab && (tabs->checksum[0] || tabs->replacement[0] > ' ')) {
        buf_printf(&tabs->lines, "\n%.*s\t", STR_ARG(prefix));
        buf_add(&tabs->lines, text);
        buf_putc(&tabs->payload, '\n');
        buf_add(&tabs->payload, str_head(text, text.len - str_ends(text, "\r")));
        tabs->has_more_replacements |=
            tabs->replacement[0] && str_contains(text, tabs->replacement);
        if (tabs->lines.len > (size_t)MAX_PAYLOAD_MIB << 20)
            pass_payload(tabs);
    } else {
        filter_pass(filter, line);
    }
}

static void finish(struct filter *filter)
{
    struct tabs *tabs = (struct tabs *)filter;
    pass_payload(tabs);
    buf_free(&tabs->lines);
    buf_free(&tabs->payload);
}

/* Finds what replaced the tab, from the line after a record that has a payload. */
static bool find_replacement(const struct sample *sample, struct str *replacement)
{
    static const char escape[] = "^(?:#011|\\\\t|\\\\x09|\\\\011|\\^I|%09|&#9;| {0,16})";
    struct str rest = sample->text, line, next;
    struct header header;
    struct match match;
    bool found = false;
    while (str_next_line(&rest, &line)) {
        if (!str_contains(line, HAS_PAYLOAD) || !header_find(sample->parser, line, &header))
            continue;
        next = str_before(rest, "\n");
        if (str_contains(next, "\t"))
            return false;
        struct str text = str_skip(next, header.before.len);
        if (!str_trim(text).len || header_find(sample->parser, next, &(struct header){0}))
            continue;
        /* A payload may start with spaces of its own, so the shortest is the replacement. */
        parser_find(sample->parser, escape, text, &match);
        if (!found || (match.group[0].len < replacement->len && replacement->ptr[0] == ' '))
            *replacement = match.group[0];
        found = true;
    }
    return found;
}

struct filter *tabs_open(const struct sample *sample)
{
    struct str replacement = {0};
    if (!find_replacement(sample, &replacement))
        return NULL;
    struct tabs *tabs = MEM_COPY((struct tabs){.filter = {.take = take_line, .finish = finish}});
    memcpy(tabs->replacement, replacement.ptr, replacement.len);
    tabs->filter.cause_of_damage = !replacement.len ? "the tabs at the start of lines were trimmed"
                                   : replacement.ptr[0] == ' ' ? "tabs were turned into spaces"
                                                               : "tabs were escaped";
    return &tabs->filter;
}
