// Conveniences only: every page works without this script.
"use strict";

function reveal() {
  for (const control of document.querySelectorAll("[data-copy], [data-all], [data-print]")) control.hidden = false;
}

async function pageOf(response) {
  return new DOMParser().parseFromString(await response.text(), "text/html");
}

// The clipboard's own API exists only under TLS, which many an intranet lacks.
function copy(button) {
  document.getElementById(button.dataset.copy).select();
  if (document.execCommand("copy")) button.textContent = button.dataset.done;
}

document.addEventListener("click", (event) => {
  const control = event.target;
  if (control.dataset.copy) copy(control);
  if ("print" in control.dataset) print();
  if (control.dataset.all) {
    for (const box of control.closest("table").querySelectorAll(`[name=${control.dataset.all}]`)) box.checked = control.checked;
  }
});

// Sending a form in place keeps the file that was chosen, which a new page would forget.
async function sendInPlace(form, button) {
  const main = document.querySelector("main");
  const response = await fetch(button.getAttribute("formaction") ?? form.getAttribute("action"), { method: "POST", body: new FormData(form, button) });
  if (new URL(response.url).pathname === "/login") return location.assign(response.url);
  const page = await pageOf(response);
  const chosen = main.querySelector("[type=file]");
  if (page.querySelector("#text")) {
    history.replaceState(null, "", response.url);
    main.replaceChildren(...page.querySelector("main").childNodes);
    main.querySelector("[type=file]")?.replaceWith(chosen);
    document.getElementById(button.id)?.focus({ preventScroll: true });
    main.querySelector(".notice, #matching, #preview")?.scrollIntoView({ block: "center" });
  } else {
    form.before(page.querySelector(".notice") ?? page.querySelector("h1"));
  }
}

document.addEventListener("submit", (event) => {
  const form = event.target, button = event.submitter;
  if (form.method !== "post") return;
  if (form.ariaBusy || (button?.dataset.confirm && !confirm(button.dataset.confirm))) return event.preventDefault();
  form.ariaBusy = "true";
  if (button && "inPlace" in button.dataset) {
    event.preventDefault();
    sendInPlace(form, button).finally(() => (form.ariaBusy = null));
  }
});

addEventListener("pageshow", () => {
  for (const form of document.forms) form.ariaBusy = null;
});

// A live part is fetched anew for as long as the server marks it so. It keeps its scrolling and its focus.
function follow(part) {
  if (!part?.dataset.live) return;
  setTimeout(async () => {
    const fresh = document.hidden ? null : (await fetch(part.dataset.from, { headers: { "Decant-Live": "1" } }).then(pageOf).catch(() => null))?.getElementById(part.id);
    if (fresh) {
      const stops = (root) => [root, ...root.querySelectorAll("a, button, .scroll")];
      const focused = stops(part).indexOf(document.activeElement);
      const scrolled = stops(part).map((box) => box.scrollLeft);
      part.replaceWith(fresh);
      stops(fresh).forEach((box, i) => (box.scrollLeft = scrolled[i] ?? 0));
      stops(fresh)[focused]?.focus({ preventScroll: true });
    }
    follow(fresh ?? part);
  }, 1000 * part.dataset.live);
}

// The columns that name an answer's rows stay in view, as many of them as leave room for a figure.
function pinKeys(table) {
  let left = 0;
  for (const head of table?.querySelectorAll("th.key") ?? []) {
    if (left > 0 && left + head.offsetWidth > table.parentElement.clientWidth * 0.65) return;
    for (const row of table.rows) {
      row.cells[head.cellIndex].classList.add("pinned");
      row.cells[head.cellIndex].style.left = `${left}px`;
    }
    left += head.offsetWidth;
  }
}

// A period and days exclude each other, so choosing one clears the other where the user can see it.
document.addEventListener("change", ({ target }) => {
  const others = { period: ["from", "to"], from: ["period"], to: ["period"] }[target.name] ?? [];
  for (const name of target.value ? others : []) {
    if (target.form.elements[name]) target.form.elements[name].value = "";
  }
});

reveal();
pinKeys(document.getElementById("answer"));
follow(document.querySelector("[data-live]"));
