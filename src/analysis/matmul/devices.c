#include "analysis/matmul/devices.h"

#include "model/matmul/dtype.h"

#include <ctype.h>
#include <math.h>
#include <strings.h>

/*
 * A family's most common variant comes first. The sources are PyTorch's
 * torch/_inductor/analysis/device_info.py and Lightning's fabric/utilities/throughput.py, both of
 * which quote the makers' datasheets. Figures that they lack are from other copies of those.
 */
const struct device DEVICES[] = {
    /* family, variant, GB/s; then float64, float32, TF32, float16, 8-bit, and int8 if it differs */
    /* Rates from Lightning, which has no A30 and too low a float16 for the A40 and RTX cards. */
    {"V100", "", 900, 7.8, 15.7, 0, 125, 0, 0},
    {"T4", "", 320, 0, 8.1, 0, 65, 130, 0},
    {"A10", "", 600, 0, 31.2, 62.5, 125, 250, 0},
    {"A30", "", 933, 10.3, 10.3, 82, 165, 330, 0}, /* float64 is unconfirmed */
    {"A40", "", 696, 0, 37.4, 74.8, 150, 299, 0},
    {"A100", "80GB SXM", 2039, 19.5, 19.5, 156, 312, 624, 0}, /* PyTorch */
    {"A100", "80GB PCIe", 1935, 19.5, 19.5, 156, 312, 624, 0},
    {"A100", "40GB SXM", 1555, 19.5, 19.5, 156, 312, 624, 0},
    {"A100", "40GB PCIe", 1555, 19.5, 19.5, 156, 312, 624, 0},
    /* Lightning. PyTorch's row has the H100's bandwidth, and rates with sparsity. */
    {"L4", "", 300, 0, 30.3, 60, 121, 242, 0},
    {"L40S", "", 864, 0, 91.6, 183, 362, 733, 0},
    {"H100", "SXM", 3350, 67, 67, 495, 989, 1979, 0}, /* PyTorch, without sparsity */
    {"H100", "PCIe", 2000, 51, 51, 378, 756, 1513, 0},
    {"H100", "NVL", 3900, 60, 60, 418, 835, 1671, 0},
    {"H200", "", 4800, 67, 67, 495, 989, 1979, 0},   /* float32 is taken from the H100 */
    {"B200", "", 7700, 37, 75, 1100, 2250, 4500, 0}, /* PyTorch */
    {"3090", "", 936, 0, 35.6, 35.6, 71, 284, 0},    /* float16 is unconfirmed */
    {"4090", "", 1008, 0, 82.6, 82.6, 165, 661, 0},
    /* PyTorch */
    {"MI210", "", 1600, 45.3, 45.3, 0, 181, 181, 0},
    {"MI300X", "", 5300, 163.4, 163.4, 653.7, 1307, 2615, 0},
    {"MI300A", "", 5300, 122.6, 122.6, 490.3, 980.6, 1961, 0},
    {"MI350X", "", 8000, 72.1, 144.2, 0, 2310, 4614, 0},
    {"MI250X", "", 1600, 47.85, 47.85, 0, 191.5, 191.5, 0}, /* ROCm shows each die as a GPU */
    {"MI355X", "", 8000, 78.6, 157.3, 0, 2517, 5033, 0},
    {"GB300", "", 8000, 1.3, 80, 1250, 2500, 5000, 165},
    /* NVIDIA's aiconfigurator, and a copy of the GB200 NVL72's specifications, over its 72 GPUs. */
    {"GB200", "", 8000, 40, 80, 1250, 2500, 5000, 0},
    /* A copy of NVIDIA's datasheet. The name gives the GPU's memory only if that is HBM3e. */
    {"GH200", "", 4000, 67, 67, 494, 990, 1979, 0},
    {"GH200", "HBM3e", 4900, 67, 67, 494, 990, 1979, 0},
    /* aiconfigurator, and third parties' float32. The H20 has no public datasheet. */
    {"H20", "", 4000, NAN, 44, NAN, 148, 296, 0},
    {"H20", "3e", 4917, NAN, 44, NAN, 148, 296, 0},
    /* Rates from Lightning; the bandwidth from a copy of the datasheet. */
    {"L40", "", 864, 0, 90.5, 90.5, 181, 362, 0},
    /* Copies of AWS's datasheet. Lightning's row has the A10's rates, which are higher. */
    {"A10G", "", 600, 0, 35, 35, 70, NAN, 0},
    /* The MI300X with faster memory, by copies of AMD's specifications. */
    {"MI325X", "", 6000, 163.4, 163.4, 653.7, 1307, 2615, 0},
    {0},
};

/* A family must match a whole word, as A10 is not A100. A variant may start one: SXM in SXM4. */
static bool has_word(const char *name, struct str word, bool whole)
{
    for (const char *at = name; *at; at++) {
        bool starts = at == name || !isalnum((unsigned char)at[-1]) ||
                      (is_digit(word.ptr[0]) && !is_digit(at[-1]));
        if (starts && strncasecmp(at, word.ptr, word.len) == 0 &&
            !(whole && isalnum((unsigned char)at[word.len])))
            return true;
    }
    return false;
}

static double distance(const struct device *device, double bandwidth_gbs)
{
    return fabs(log2(device->bandwidth_gbs / bandwidth_gbs));
}

const struct device *device_by_name(const char *name, double bandwidth_gbs)
{
    const struct device *best = NULL;
    int best_score = 0;
    for (const struct device *device = DEVICES; device->family; device++) {
        int score = has_word(name, str_of(device->family), true);
        for (struct str rest = str_of(device->variant), word; score && rest.len;) {
            str_cut(rest, " ", &word, &rest);
            score += has_word(name, word, false);
        }
        /* The driver calls the SXM card "H100 80GB HBM3". */
        score +=
            score && text_equal(device->variant, "SXM") && has_word(name, str_of("HBM3"), true);
        /* An implied bandwidth is too low wherever kernels read more than they write. */
        bool fits_bandwidth = distance(device, bandwidth_gbs) < log2(1.05);
        if (score > best_score ||
            (best && score == best_score && fits_bandwidth &&
             distance(device, bandwidth_gbs) < distance(best, bandwidth_gbs))) {
            best = device;
            best_score = score;
        }
    }
    return best;
}

bool device_is_partial(const char *name)
{
    return name && (has_word(name, str_of("MIG"), true) || has_word(name, str_of("Laptop"), true));
}

const struct device *device_by_bandwidth(double bandwidth_gbs)
{
    const struct device *best = DEVICES;
    for (const struct device *device = DEVICES; device->family; device++)
        if (distance(device, bandwidth_gbs) < distance(best, bandwidth_gbs))
            best = device;
    return distance(best, bandwidth_gbs) <= 1 ? best : NULL;
}

/* Their tensor cores have no bfloat16, so it runs as float32. */
static bool is_before_ampere(const struct device *device)
{
    return text_equal(device->family, "V100") || text_equal(device->family, "T4");
}

double device_tflops(const struct device *device, const char *dtype, bool with_tf32)
{
    double rate = 0;
    if (text_equal(dtype, "float64"))
        rate = device->float64;
    else if (text_equal(dtype, "float32"))
        rate = with_tf32 ? fmax(device->tf32, device->float32) : device->float32;
    else if (text_equal(dtype, "bfloat16") && is_before_ampere(device))
        rate = device->float32;
    else if (text_equal(dtype, "float16") || text_equal(dtype, "bfloat16"))
        rate = device->float16;
    else if (text_equal(dtype, "int8") && device->int8 > 0)
        rate = device->int8;
    else if (dtype_values(dtype) == 2)
        rate = 2 * device->eight_bit;
    else if (dtype_size(str_of(dtype)) == 1)
        rate = device->eight_bit == 0 ? device->float16 : device->eight_bit;
    return rate > 0 ? rate : NAN;
}
