const form = document.getElementById("filters");
const [previous, next, blur] = ["previous", "next", "blur"].map((id) => document.getElementById(id));
const examples = [...document.querySelectorAll("#examples article")];
const PAGE = 20;
let first = 0;

function show() {
  const search = form.elements.search.value.toLowerCase();
  const fits = (example) =>
    ["status", "attack", "group"].every((name) => ["", example.dataset[name]].includes(form.elements[name].value)) &&
    example.textContent.toLowerCase().includes(search);
  const found = examples.filter(fits);
  const page = found.slice(first, first + PAGE);
  for (const example of examples) example.hidden = !page.includes(example);
  document.getElementById("count").textContent = page.length ? `${first + 1}–${first + page.length} of ${found.length}` : "None found";
  previous.disabled = first === 0;
  next.disabled = first + PAGE >= found.length;
}

function turn(pages) {
  first += pages * PAGE;
  show();
  document.getElementById("browser").scrollIntoView();
}

form.addEventListener("input", () => { first = 0; show(); });
form.addEventListener("submit", (event) => event.preventDefault());
previous.addEventListener("click", () => turn(-1));
next.addEventListener("click", () => turn(1));
blur.addEventListener("change", () => document.body.classList.toggle("blurred", blur.checked));
show();
