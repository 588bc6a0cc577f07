// The product page. Its three lists are the suspects, the products without a category, and a spot check.

import { get } from "./api.js";
import { Decisions } from "./decisions.js";
import { count, element, reporting } from "./page.js";
import { ProductGroup, decideProducts, verdictOf } from "./product-group.js";
import { ReviewList } from "./review-list.js";

let audit = { products: [], groups: [], spot_check: [], categories: [], total: 0, judged: 0 };
let lists = { suspects: [], unfiled: [], spot: [] };
let shown = null;

const decisions = new Decisions(refresh);
const list = new ReviewList(undo);
const page = { decisions, list, categories, refresh };

const isDecided = ({ key }) => Boolean(verdictOf(decisions, key));
const toCheck = (groups) => groups.flatMap((group) => group.toCheck);
const sureSuggestions = () =>
  lists.unfiled.flatMap((group) => group.ticked).filter((product) => product.is_sure && !isDecided(product));
const bySuspicion = (a, b) => b.open - a.open || b.suspicion - a.suspicion;
const percent = (share) => `${(100 * share).toFixed(1)}%`;

// With those made on this page.
function categories() {
  const chosen = audit.products.map(({ key }) => verdictOf(decisions, key)?.new_label);
  return [...audit.categories, ...chosen.filter(Boolean)];
}

async function undo() {
  const undone = await decisions.undo(audit.products.map(({ key }) => key));
  const holdsIt = (name) => lists[name].some(({ keys }) => keys.includes(undone[0]));
  if (undone.length && !holdsIt(shown)) show(Object.keys(lists).find(holdsIt));
  return undone;
}

function show(name) {
  shown = name;
  history.replaceState(null, "", `#${name}`);
  for (const other of Object.keys(lists)) {
    element(`show-${other}`).ariaPressed = other === name;
    element(`about-${other}`).hidden = other !== name;
  }
  list.show(name === "suspects" ? lists.suspects.toSorted(bySuspicion) : lists[name]);
  refresh();
}

function refresh(isOwnAction = false) {
  if (isOwnAction && shown === "suspects") list.sortRest(bySuspicion);
  list.refresh();
  const [open, decided] = [toCheck([...lists.suspects, ...lists.unfiled]), audit.products.filter(isDecided)];
  element("summary").textContent =
    `Products ${audit.total.toLocaleString()} · to check ${count(open)} · reviewed ${count(decided)}`;
  for (const [name, groups] of Object.entries(lists)) {
    element(`show-${name}`).hidden = name !== "suspects" && !groups.length;
    element(`show-${name}`).querySelector("span").textContent = count(toCheck(groups));
  }
  const sure = sureSuggestions();
  element("accept-sure").textContent = `Accept the ${count(sure)} sure suggestion${sure.length === 1 ? "" : "s"}`;
  element("accept-sure").hidden = !sure.length;
  element("share").hidden = shown !== "spot";
  element("share").textContent = spotCheckResult();
}

function spotCheckResult() {
  const [left, { share }] = [toCheck(lists.spot), decisions.state];
  if (left.length || !share) return `${count(left)} of ${count(lists.spot)} to go.`;
  const unjudged = audit.total - audit.judged;
  return (
    `About ${percent(share.estimate)} of ${audit.judged.toLocaleString()} products were misfiled when audited. ` +
    `The ${Math.round(100 * share.coverage)}% interval is ${percent(share.low)} to ${percent(share.high)}.` +
    (unjudged ? ` Another ${unjudged.toLocaleString()} could not be judged, or were settled earlier.` : "")
  );
}

for (const name of Object.keys(lists)) element(`show-${name}`).onclick = () => show(name);
element("accept-sure").onclick = () =>
  decideProducts(decisions, sureSuggestions(), "accept", ({ suggestion }) => suggestion);

reporting(async () => {
  await decisions.saved();
  audit = await get("page/products");
  decisions.state = audit.state;
  const byKey = new Map(audit.products.map((product) => [product.key, product]));
  const groups = audit.groups.map((keys) => new ProductGroup(keys.map((key) => byKey.get(key)), page));
  lists = {
    suspects: groups.filter(({ category }) => category),
    unfiled: groups.filter(({ category }) => !category).sort((a, b) => b.products[0].confidence - a.products[0].confidence),
    spot: audit.spot_check.map((key) => new ProductGroup([byKey.get(key)], page, { isSpotCheck: true })),
  };
  const names = [location.hash.slice(1), ...Object.keys(lists)];
  show(names.find((name) => lists[name]?.length) ?? "suspects");
})();
