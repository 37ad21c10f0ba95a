// The table is a whole review file, whose cells are safe for a spreadsheet already. Only the verdicts change here.
const [header, ...rows] = JSON.parse(byId("review-table").textContent);
const [KEY, VERDICT] = ["key", "verdict"].map((name) => header.indexOf(name));
const choices = [...document.querySelectorAll(".review input")];
let saved = rows.map((row) => row[VERDICT]).join();

function verdicts() {
  const chosen = new Map(choices.filter((one) => one.checked).map((one) => [one.dataset.key, one.value]));
  return rows.map((row) => chosen.get(row[KEY]) ?? row[VERDICT]);
}

function tally() {
  const given = verdicts();
  const count = (verdict) => given.filter((one) => one === verdict).length;
  const state = given.join() === saved ? "" : ", not saved yet";
  byId("reviewed").textContent = `Of ${rows.length}: ${count("accept")} accepted, ${count("reject")} rejected${state}`;
}

function save() {
  const given = verdicts();
  const table = [header, ...rows.map((row, place) => row.map((cell, column) => (column === VERDICT ? given[place] : cell)))];
  const lines = table.map((row) => row.map((cell) => `"${cell.replaceAll('"', '""')}"`).join(",") + "\r\n");
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob(["\ufeff", ...lines], { type: "text/csv" }));
  link.download = "review.csv";
  link.click();
  saved = given.join();
  tally();
}

byId("examples").addEventListener("change", ({ target }) => {
  // One text can have broken several threats, and it has one verdict.
  for (const one of choices) {
    if (one.dataset.key === target.dataset.key) one.checked = one.value === target.value;
  }
  tally();
});
byId("save").addEventListener("click", save);
addEventListener("pageshow", () => setTimeout(tally));
addEventListener("beforeunload", (event) => verdicts().join() === saved || event.preventDefault());
tally();
