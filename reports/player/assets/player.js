// Displays the matches that a page holds. Python has computed all that is shown: see match_data.py.
// Every text goes through textContent. Only a board is markup, which Python has drawn and escaped.

const ADDRESS = /^#((?:[a-z]\d+)?m\d+)(?:e(\d+))?$/;
const ADDRESS_PAUSE = 350; // milliseconds; browsers refuse an address that changes more often

const host = document.body.appendChild(document.createElement("div"));
const root = host.attachShadow({ mode: "open" });
root.append(document.getElementById("player-frame").content.cloneNode(true));
const dialog = root.querySelector("dialog");
const $ = (id) => root.getElementById(id);
const sources = new Map(
  [...document.querySelectorAll("script[data-match]")].map((s) => [s.dataset.match, s]),
);
const { onlyMatch, opensAt } = document.body.dataset;
const unfolded = new Set(["Rejected", "Speech", "Note", "Reasoning"]);

let address, match, view, cursor, playing, followed, addressing, cameFromPage;

function make(tag, className, ...children) {
  const element = document.createElement(tag);
  element.className = className;
  element.append(...children.filter((child) => child || child === 0)); // a string becomes a text node
  return element;
}

// A stored text, whole again: see texts.py.
function text(number) {
  const chain = [];
  let whole = match.texts[number];
  for (; typeof whole !== "string"; whole = match.texts[whole[0]]) chain.push(whole);
  for (const [, ...pieces] of chain.reverse()) {
    whole = pieces.map((piece) => typeof piece === "string" ? piece : whole.slice(...piece)).join("");
  }
  return whole;
}

function read(source) {
  const data = JSON.parse(source.textContent);
  for (const each of data.views) {
    each.steps = each.steps.map((step) => Object.fromEntries(data.fields.map((name, i) => [name, step[i]])));
  }
  return data;
}

const seatClass = (seat) => seat === null ? "" : `p-seat-${seat % 10}`;
const badge = (seat) => seat !== null && make("span", `p-badge ${seatClass(seat)}`, seat);
const isTruth = () => view === match.views[0];
const hasWords = (step) => step.words !== null;
const citers = (step) => isTruth() && match.cited[step.event];

function row(step) {
  const element = make(
    "li",
    `${text(step.look)} ${seatClass(step.seat)}`,
    badge(step.seat),
    make("div", "p-words", text(step.words)),
    step.audience !== null && make("div", "p-faint", `${text(step.audience)} · ${step.event}`),
    step.said !== null && make("div", "p-said", text(step.said)),
    step.flag !== null && make("div", "p-flag", `✗ ${text(step.flag)}`),
    citers(step) && make("div", "p-cited", `◆ Cited by ${citers(step)}`),
  );
  element.dataset.event = step.event;
  return element;
}

function list(id, steps) {
  const rows = document.createDocumentFragment();
  steps.forEach((step, index) => {
    if (view.by_rounds && step.round && step.round !== steps[index - 1]?.round) {
      rows.appendChild(make("li", "p-round", match.rounds[step.round])).dataset.event = step.event;
    }
    rows.append(row(step));
  });
  $(id).replaceChildren(rows);
}

function passage([title, number, present]) {
  if (!present) return make("p", "p-absent", make("b", "", `${title} `), text(number));
  return fold(title, () => make("div", "p-passage", text(number)));
}

// What the reader has unfolded stays so from one decision to the next.
function fold(title, content) {
  const element = make("details", "", make("summary", "", title));
  const fill = () => element.open && element.children.length === 1 && element.append(content());
  element.open = unfolded.has(title);
  element.ontoggle = () => {
    unfolded[element.open ? "add" : "delete"](title);
    fill();
  };
  fill();
  return element;
}

function showDecision(event) {
  if ($("decision").dataset.shown === String(event)) return;
  $("decision").dataset.shown = event;
  const decision = match.decisions[event];
  if (!decision) return $("decision").replaceChildren();
  const who = isTruth() ? match.heading.seats[decision.seat].name : view.name;
  const facts = decision.facts.flatMap((
    [name, value],
  ) => [make("dt", "", name), make("dd", "", text(value))]);
  $("decision").replaceChildren(
    make("h2", "", badge(decision.seat), make("bdi", "", who), make("span", "p-faint", decision.title)),
    make("p", "p-chosen", text(decision.order)),
    ...decision.passages.map(passage),
    fold("Details", () => make("dl", "", ...facts)),
  );
}

function showBoard(figure, shown) {
  const step = shown.steps.findLast((each) => each.event <= cursor);
  const [caption, picture] = figure.children;
  caption.textContent = shown.title;
  if (picture.dataset.shown === `${address} ${step?.board}`) return;
  picture.dataset.shown = `${address} ${step?.board}`;
  if (step) picture.innerHTML = text(step.board);
  else picture.textContent = "Nothing has been told yet.";
}

// The truth shows what is ahead faintly. A perspective does not show it, since it has not been told yet.
function showPlace(rows) {
  let current;
  for (const element of rows.children) {
    const ahead = Number(element.dataset.event) > cursor;
    if (!ahead) current = element;
    if (isTruth()) element.classList.toggle("p-ahead", ahead);
    else if (element.hidden !== ahead) element.hidden = ahead;
  }
  rows.querySelector("[aria-current]")?.removeAttribute("aria-current");
  current?.setAttribute("aria-current", "step");
  const panel = $("panels");
  panel.scrollTop = current
    ? current.offsetTop - Math.max(0, (panel.clientHeight - current.offsetHeight) * 0.6)
    : 0;
}

function show() {
  const step = view.steps.findLast((each) => each.event <= cursor && hasWords(each));
  showBoard($("truth"), match.views[0]);
  if (!isTruth()) showBoard($("told"), view);
  $("now").replaceChildren(step ? row(step) : "");
  $("now").scrollTop = 0;
  showDecision(step?.decision);
  $("timeline").value = cursor;
  const round = step?.round ? `${match.rounds[step.round]} · ` : "";
  $("place").textContent = `${round}Event ${cursor} of ${$("timeline").max}`;
  for (const rows of [$("events"), $("talk")]) if (!rows.hidden) showPlace(rows);
}

function writeAddress() {
  const wanted = `#${address}e${cursor}`;
  // The reader may just have gone elsewhere, with the news of that still on its way.
  if (addressing || location.hash === wanted || location.hash !== followed) return;
  history.replaceState(null, "", wanted);
  followed = wanted;
  addressing = setTimeout(() => {
    addressing = null;
    writeAddress();
  }, ADDRESS_PAUSE);
}

function go(step) {
  if (!step) return;
  cursor = step.event;
  $("missing").hidden = true;
  show();
  writeAddress();
}

function play(on) {
  clearInterval(playing);
  $("play").setAttribute("aria-pressed", on);
  playing = on && setInterval(() => next() ? go(next()) : play(false), $("speed").value);
}

function chooseTab(name) {
  for (const tab of $("tabs").children) {
    tab.setAttribute("aria-pressed", tab.value === name);
    $(tab.value).hidden = tab.value !== name;
  }
  $("panels").scrollTop = 0;
}

function chooseView(chosen) {
  if (!chosen) return;
  view = chosen;
  for (const button of $("viewpoints").querySelectorAll("button")) {
    button.setAttribute("aria-pressed", button.value === view.name);
  }
  $("told").hidden = isTruth();
  $("told").className = `p-card ${seatClass(view.seat)}`;
  delete $("decision").dataset.shown;
  list("events", view.steps.filter(hasWords));
  list("talk", view.steps.filter((step) => step.talk && hasWords(step)));
  const rounds = match.views[0].steps.at(-1)?.round;
  const mark = (step, className, sign) => {
    const element = make("span", className, sign);
    element.style.left = `${100 * step.event / $("timeline").max}%`;
    return element;
  };
  $("marks").replaceChildren(
    ...view.steps.flatMap((step, index) => [
      rounds <= 60 && step.round !== view.steps[index - 1]?.round && mark(step, "p-tick", ""),
      step.flag !== null && mark(step, "p-flag", "✗"),
      citers(step) && mark(step, "p-cited", "◆"),
    ]).filter(Boolean),
  );
  show();
}

function viewButton(name, className, ...children) {
  const button = make("button", className, ...children);
  const chosen = match.views.find((each) => each.name === name);
  return Object.assign(button, {
    value: name,
    title: chosen?.title ?? "",
    disabled: !chosen,
    onclick: () => chooseView(chosen),
  });
}

function citation(cite) {
  const target = `#${address.slice(0, address.lastIndexOf("m"))}${cite}`;
  if (!sources.has(ADDRESS.exec(target)[1])) return make("span", "", cite);
  const link = Object.assign(make("a", "", cite), { href: target });
  // It takes the place of the present address, so that Back still returns to the report.
  link.onclick = (click) => {
    click.preventDefault();
    history.replaceState(null, "", target);
    follow();
  };
  return link;
}

function opinion({ name, about, verdicts }) {
  const parts = verdicts.flatMap(({ words, remarks, rationale, cites }) => [
    make("p", "p-verdict", words),
    remarks && make("p", "p-faint", remarks),
    rationale && make("div", rationale[2] ? "p-passage" : "p-absent", text(rationale[1])),
    cites.length > 0 && make("p", "p-cites", "Cites", ...cites.map(citation)),
  ]);
  return make("section", "", make("h2", "", name), make("p", "p-faint", about), ...parts);
}

function load(name) {
  address = name;
  match = read(sources.get(name));
  const { title, subtitle, seats, status, grounds, notices } = match.heading;
  $("title").textContent = title;
  $("subtitle").textContent = subtitle;
  $("status").textContent = $("status").value = status;
  $("grounds").replaceChildren(...grounds.map((each) => make("p", "", each)));
  $("notices").replaceChildren(...notices.map((each) => make("p", "", each)));
  $("judges").replaceChildren(...match.judges.map(opinion));
  $("timeline").max = match.views[0].steps.at(-1)?.event ?? 0;
  $("viewpoints").replaceChildren(
    ...["Truth", "Public"].map((each) => viewButton(each, "", each)),
    ...seats.map(({ name, about, points }, seat) => {
      const parts = [
        make("bdi", "", name),
        about && make("bdi", "p-faint", about),
        points && make("b", "", points),
      ];
      return viewButton(`Seat ${seat}`, seatClass(seat), badge(seat), ...parts);
    }),
    make(
      "span",
      "p-faint",
      seats[0]?.points ? "Choose a perspective. Scores are final." : "Choose a perspective.",
    ),
  );
  chooseTab("events");
}

// Brings the player into line with the address.
function follow() {
  followed = location.hash;
  const [, named, event] = ADDRESS.exec(followed) ?? [];
  const name = sources.has(named) ? named : onlyMatch;
  const isMissing = Boolean(named) && named !== name;
  $("missing").hidden = !isMissing;
  $("missing").firstChild.textContent = isMissing ? `The match at ${followed} is not in this page.` : "";
  play(false);
  clearTimeout(addressing);
  addressing = null;
  document.documentElement.classList.toggle("playing", Boolean(name));
  if (!onlyMatch) document.documentElement.style.overflow = name ? "hidden" : "";
  if (!name) return dialog.close();
  if (name !== address) load(name);
  cursor = Math.min(Number((name === named ? event : opensAt) ?? 0), $("timeline").max);
  if (!dialog.open) onlyMatch ? dialog.show() : dialog.showModal();
  dialog.focus();
  chooseView(match.views[0]);
}

function leave() {
  if (onlyMatch) return;
  play(false);
  clearTimeout(addressing);
  if (cameFromPage) return history.back();
  history.replaceState(null, "", location.href.split("#")[0]);
  follow();
}

const halts = (step) => step.halts;
const next = (wanted = halts) => view.steps.find((step) => step.event > cursor && wanted(step));
const previous = (wanted = halts) => view.steps.findLast((step) => step.event < cursor && wanted(step));
const endsRound = (step) => step.ends_round;
const moves = {
  first: () => view.steps[0],
  earlier: () => previous(endsRound) ?? view.steps[0],
  back: () => previous(),
  next: () => next(),
  later: () => next(endsRound),
  last: () => view.steps.at(-1),
  flagged: () => next((step) => step.flag !== null) ?? view.steps.find((step) => step.flag !== null),
  cited: () => next(citers) ?? view.steps.find(citers),
};
const keys = { Home: "first", End: "last", ArrowLeft: "back", ArrowRight: "next", f: "flagged", c: "cited" };
const shiftedKeys = { ArrowLeft: "earlier", ArrowRight: "later" };

function move(step) {
  play(false);
  go(step);
}

for (const [id, find] of Object.entries(moves)) $(id)?.addEventListener("click", () => move(find()));
$("play").onclick = () => {
  if (!playing && !next()) go(view.steps[0]);
  play(!playing);
};
$("speed").onchange = () => play(Boolean(playing));
$("timeline").oninput = () => move({ event: Number($("timeline").value) });
$("status").onclick = () => {
  chooseTab("record");
  $("tabs").scrollIntoView({ block: "nearest" });
};
$("tabs").onclick = ({ target }) => {
  if (target.value) chooseTab(target.value);
  show();
};
$("panels").onclick = ({ target }) => {
  const event = target.closest("[data-event]")?.dataset.event;
  if (event && getSelection().type !== "Range") move({ event: Number(event) });
};
$("close").hidden = Boolean(onlyMatch);
$("close").onclick = leave;
$("missing").lastChild.onclick = () => $("missing").hidden = true;

addEventListener("keydown", (press) => {
  if (!dialog.open || press.ctrlKey || press.metaKey || press.altKey) return;
  const { key } = press;
  const focused = root.activeElement;
  const name = (press.shiftKey ? shiftedKeys : keys)[key];
  const viewName = { t: "Truth", p: "Public" }[key] ?? (/^\d$/.test(key) && `Seat ${key}`);
  if (key === "Escape") leave();
  else if (focused === $("speed")) return;
  else if (name) move(moves[name]());
  else if (viewName) chooseView(match.views.find((each) => each.name === viewName));
  else if (key === " " && !focused?.matches("button:focus-visible, summary")) $("play").click();
  else return;
  press.preventDefault();
});
dialog.addEventListener("cancel", (request) => {
  request.preventDefault();
  leave();
});
addEventListener("hashchange", () => {
  if (!dialog.open) cameFromPage = true;
  follow();
});
follow();
