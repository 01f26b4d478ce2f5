// The search page. Each of Pagefind's records is one section of the book.
import * as pagefind from "../pagefind/pagefind.js";

const MOST = 25;
const box = document.querySelector(".bd-search-container input");
const status = document.getElementById("search-status");
const list = document.getElementById("search-results");

await pagefind.options({
  baseUrl: new URL("..", import.meta.url).pathname,
  excerptLength: 32,
  ranking: { metaWeights: { terms: 12, title: 6, chapter: 0.2 } },
});

const simple = (text) => text.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, " ").trim();
const explains = ({ meta }, query) =>
  (meta.terms ?? "").split(";").some((term) => simple(query).replace(/s$/, "") === simple(term).replace(/s$/, ""));

function element(name, properties, ...children) {
  const made = Object.assign(document.createElement(name), properties);
  made.append(...children);
  return made;
}

function item(hit, query) {
  const excerpt = element("p", { innerHTML: hit.excerpt }); // Pagefind has escaped it
  // Highlight the phrase where the section has it, and otherwise the words that matched.
  const whole = `${hit.meta.title} ${hit.content}`.toLowerCase().includes(query.toLowerCase());
  const matched = [...excerpt.querySelectorAll("mark")].map((mark) => simple(mark.textContent));
  const address = new URL(hit.url, location);
  for (const text of whole ? [query] : new Set(matched)) address.searchParams.append("mark", text);
  return element(
    "li",
    {},
    element("a", { href: address }, hit.meta.title),
    element("small", {}, hit.meta.chapter),
    excerpt,
  );
}

async function search() {
  const query = box.value.trim();
  history.replaceState(null, "", `?${new URLSearchParams({ q: query })}`);
  const { results } = await pagefind.search(query);
  const hits = await Promise.all(results.slice(0, MOST).map((result) => result.data()));
  if (query !== box.value.trim()) return; // the reader has typed on
  hits.sort((a, b) => explains(b, query) - explains(a, query));
  list.replaceChildren(...hits.map((hit) => item(hit, query)));
  const count = results.length > MOST ? `the best ${MOST} of ${results.length}` : results.length;
  status.textContent = query && `Sections that match “${query}”: ${count || "none"}.`;
}

box.value = new URLSearchParams(location.search).get("q") ?? "";
box.addEventListener("input", search);
box.focus();
search();
