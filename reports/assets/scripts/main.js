// Turns the part of the address after "#" into a view.

/**
 * The processes that a route narrows the view to, or null for all.
 * @param {URLSearchParams} route
 */
function chosenProcesses(route) {
  const all = [...RUN.processes.keys()];
  if (route.has("process")) return all.filter((index) => String(index) === route.get("process"));
  if (route.has("rank")) return all.filter((i) => String(RUN.processes[i].rank) === route.get("rank"));
  if (!route.has("log")) return null;
  return RUN.logs.filter((log) => log.folder === route.get("log")).map((log) => log.process);
}

/**
 * Our own links give a compile's index. The pages at tlparse's paths are written before that is
 * known, and give a log and an id, which may repeat, be missing, or be only an export's.
 * @param {URLSearchParams} route
 * @param {(compile: Compile) => unknown} fits
 */
async function chosenCompile(route, fits) {
  if (route.has("compile")) {
    const index = Number(route.get("compile"));
    return RUN.compiles[index] ? loadCompile(index) : null;
  }
  const processes = chosenProcesses(route) || [...RUN.processes.keys()];
  const [id, view] = [route.get("id") || null, route.get("view")];
  const inLog = [...RUN.compiles.keys()].filter((i) => processes.includes(RUN.compiles[i].process));
  const named = inLog.filter((index) => RUN.compiles[index].id === id);
  for (const index of id && view !== "file" ? named : [...named, ...inLog]) {
    const compile = await loadCompile(index);
    if (fits(compile)) return compile;
  }
  return named.length ? loadCompile(named[0]) : null;
}

/**
 * @param {URLSearchParams} route
 * @returns {Promise<Child>} nothing for an address that leads nowhere
 */
async function buildView(route) {
  const view = route.get("view");
  const processes = chosenProcesses(route);
  if (view === "stacks") return stackView(route.has("torch"));
  if (view === "failures") {
    // A log without artifacts is not known to belong to any process.
    return failureView(processes?.length ? processes : [...RUN.processes.keys()]);
  }
  if (!view && !route.has("compile")) {
    return processes ? processes.length > 0 && processView(processes) : overviewView();
  }

  /** @param {Compile} compile */
  const artifactOf = (compile) => listedArtifacts(compile).find(({item, chunk = "", log}) =>
    String(item) === route.get("item") && (route.has("chunk") ? chunk === route.get("chunk") :
      chunk.startsWith("data/") && log === (route.get("log") || "")));
  const compile = await chosenCompile(route,
    view === "file" ? artifactOf : (each) => provenanceSets(each).length);
  if (!compile) return null;
  if (!view || view === "compile") return compileView(compile, artifactOf(compile));
  if (view === "provenance") return provenanceView(compile, Number(route.get("graph")));
  if (view === "diff") {
    const [before, after] = ["before", "after"].map((key) => compile.artifacts[Number(route.get(key))]);
    return before && after && diffView(compile, before, after);
  }
  const artifact = artifactOf(compile);
  const line = [...route.keys()].find((key) => /^L\d+$/.test(key)) || "L0";
  return artifact && fileView(compile, artifact, Number(line.slice(1)));
}

/**
 * @param {string} label
 * @param {string} title
 * @param {...Child} children
 */
function problemCard(label, title, ...children) {
  return el("section", {id: "headline", "data-tone": "bad"}, el("h2", {class: "bad"}, label),
    el("div", {class: "sentences"}, el("p", {title}, title), children));
}

/** @param {HTMLElement} main */
async function showView(main) {
  const address = location.hash;
  const route = new URLSearchParams(address.slice(1));
  main.setAttribute("aria-busy", "true");
  /** @param {string} text */
  const trouble = (text) => problemCard("Cannot show this", text);
  const contents = await buildView(route).catch((error) => {
    console.error(error);
    return trouble(error.message);
  });
  if (location.hash !== address) return;
  main.classList.toggle("wide", ["file", "diff", "provenance"].includes(route.get("view") || ""));
  fill(main, contents || trouble("This report has nothing at this address."));
  main.focus({preventScroll: true});
  const wanted = main.querySelector(".wanted");
  if (wanted) wanted.scrollIntoView({block: "center", inline: "start"});
  else scrollTo(0, 0);
  main.setAttribute("aria-busy", "false");
}

function redrawCharts() {
  document.querySelectorAll("canvas").forEach((canvas) => canvas.dispatchEvent(new Event("theme")));
}

function topBar() {
  const system = matchMedia("(prefers-color-scheme: dark)");
  const {dataset} = document.documentElement;
  const versions = new Set(RUN.processes.map((process) => process.torch).filter(Boolean));
  system.addEventListener("change", redrawCharts);
  return [
    el("a", {class: "brand", href: "#"}, "pt2scope"),
    el("span", {class: "title faint"}, RUN.title,
      versions.size > 0 && ` · PyTorch ${[...versions].join(", ")}`),
    el("nav", {class: "tools"}, el("a", {href: "#"}, "Overview"),
      el("a", {href: routeTo({view: "failures"})}, "Failures and breaks"),
      el("a", {href: routeTo({view: "stacks"})}, "Stacks"),
      !RUN.single_file && [
        el("a", {href: "perfetto.json", download: "perfetto.json",
          title: "Open this file in ui.perfetto.dev"}, "Perfetto trace"),
        el("a", {href: "summary.json"}, "JSON"),
      ]),
    button("Light or dark", () => {
      const isDark = dataset.theme ? dataset.theme === "dark" : system.matches;
      dataset.theme = isDark ? "light" : "dark";
      redrawCharts();
    }),
  ];
}

addEventListener("DOMContentLoaded", () => {
  const [top, main] = [document.getElementById("top"), document.getElementById("view")];
  if (!top || !main) return;
  fill(top, topBar());
  addEventListener("hashchange", () => showView(main));
  showView(main);
});
