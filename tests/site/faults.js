// Runs in a loaded page: unfolds everything, and returns a sentence for each fault.
async () => {
  const all = (selector) => [...document.querySelectorAll(selector)];
  const faults = [];
  const report = (kind, text) => faults.push(`${kind}: ${text.trim().slice(0, 100)}`);

  all("article details").forEach((e) => (e.open = true));
  await document.fonts.ready;

  // An undefined macro is no error to MathJax: it only turns red.
  for (const formula of window.MathJax?.startup?.document?.math ?? [])
    if (formula.typesetRoot.querySelector('mjx-merror, [mathcolor="red"]'))
      report("broken formula", formula.math);
  for (const e of all("article .math"))
    if (!e.querySelector("mjx-container")) report("untypeset formula", e.textContent);
  for (const e of all("article :is(p, h1, h2, h3, td, th)")) {
    const own = [...e.childNodes].filter((n) => n.nodeType === Node.TEXT_NODE);
    if (own.some((n) => /\$\$|\$\S*[\\^_]|\\[a-z]+\{|\{(prf|cite|eq)\b/.test(n.data)))
      report("untypeset formula or markup", e.textContent);
  }

  for (const e of all(".cell_output :is(.stderr, .traceback)"))
    report("uncaught warning", e.textContent);

  // Given no alt text, Sphinx writes the file's name there.
  for (const e of all("article img"))
    if (!e.alt.trim() || /\.(png|svg|jpe?g|webp)$/.test(e.alt)) report("no alt text", e.src);

  const { scrollWidth, clientWidth } = document.documentElement;
  if (scrollWidth > clientWidth) report("sideways scrolling", `${scrollWidth} px`);
  return faults;
};
