const byId = (id) => document.getElementById(id);
const form = byId("filters");
const examples = [...document.querySelectorAll("#examples article")];
const PAGE = 20;
let first = 0;

const hasCause = (element, cause) => (element.dataset.causes ?? "").split(" ").includes(cause);
const textsOf = (example) => [...example.querySelectorAll("dd.text, .kind:not([hidden]) .text")];

// All that is shown follows from the controls, which the browser fills in again after Back.
function show() {
  const { cause, search } = form.elements;
  const wanted = search.value.toLowerCase();
  for (const kind of document.querySelectorAll("#examples .kind[data-causes]")) {
    kind.hidden = !cause.value || !hasCause(kind, cause.value);
  }
  const found = examples.filter(
    (example) =>
      ["status", "attack", "group"].every((name) => ["", example.dataset[name]].includes(form.elements[name].value)) &&
      (!cause.value || hasCause(example, cause.value)) &&
      (!wanted || textsOf(example).some((text) => text.textContent.toLowerCase().includes(wanted))),
  );
  const page = new Set(found.slice(first, first + PAGE));
  for (const example of examples) example.hidden = !page.has(example);
  for (const pager of document.querySelectorAll(".pager")) {
    const [previous, count, next] = pager.children;
    count.textContent = page.size ? `${first + 1}–${first + page.size} of ${found.length}` : "None found";
    previous.disabled = first === 0;
    next.disabled = first + PAGE >= found.length;
  }
  const isBlurred = byId("blur").checked;
  document.body.classList.toggle("blurred", isBlurred);
  for (const part of [...page, ...document.querySelectorAll(".cause, #newly-broken article")]) {
    if (isBlurred) part.tabIndex = 0;
    else part.removeAttribute("tabindex");
  }
}

function restart() {
  first = 0;
  show();
}

function follow(event) {
  const link = event.target.closest('a[href^="#"]');
  if (!link) return;
  event.preventDefault(); // In a notebook's frame, the link would lead to the notebook's own address.
  const target = link.getAttribute("href").slice(1);
  if (target === "browser") {
    form.reset();
    for (const [name, value] of Object.entries(link.dataset)) form.elements[name].value = value;
    restart();
  }
  location.hash = target;
  byId(target).scrollIntoView();
  if (target === "browser") form.elements.cause.focus({ preventScroll: true });
}

for (const button of document.querySelectorAll(".pager button")) {
  button.addEventListener("click", () => {
    first += Number(button.value) * PAGE;
    show();
    byId("browser").scrollIntoView();
  });
}
form.addEventListener("input", restart);
form.addEventListener("submit", (event) => event.preventDefault());
byId("blur").addEventListener("change", show);
document.addEventListener("click", follow);
addEventListener("pageshow", () => setTimeout(show));
show();
