const form = document.getElementById("filters");
const more = document.getElementById("more");
const examples = [...document.querySelectorAll("#examples article")];
const PAGE = 20;
let limit = PAGE;

function show() {
  const search = form.elements.search.value.toLowerCase();
  const fits = (example) =>
    ["status", "attack", "group"].every((name) => ["", example.dataset[name]].includes(form.elements[name].value)) &&
    example.textContent.toLowerCase().includes(search);
  let found = 0;
  for (const example of examples) example.hidden = !fits(example) || ++found > limit;
  document.getElementById("count").textContent = `${found} of ${examples.length}`;
  more.hidden = found <= limit;
}

form.addEventListener("input", () => { limit = PAGE; show(); });
form.addEventListener("submit", (event) => event.preventDefault());
more.addEventListener("click", () => { limit += 5 * PAGE; show(); });
show();
