// Files for the tests, in the shape that a file chooser takes.

export function file(name, content) {
  return { name, mimeType: "application/octet-stream", buffer: Buffer.from(content) };
}

/** A PDF with a text layer. Each page is a list of ASCII lines without parentheses. */
export function pdf(name, pages) {
  const pageId = (index) => 4 + 2 * index;
  const objects = [
    "<< /Type /Catalog /Pages 2 0 R >>",
    `<< /Type /Pages /Count ${pages.length} /Kids [${pages.map((_, index) => `${pageId(index)} 0 R`).join(" ")}] >>`,
    "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >>",
    ...pages.flatMap((lines, index) => {
      const content = `BT /F1 11 Tf 14 TL 60 740 Td ${lines.map((line) => `(${line}) Tj T*`).join(" ")} ET`;
      return [
        `<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Resources << /Font << /F1 3 0 R >> >> /Contents ${pageId(index) + 1} 0 R >>`,
        `<< /Length ${content.length} >>\nstream\n${content}\nendstream`,
      ];
    }),
  ];

  let body = "%PDF-1.4\n";
  let table = `xref\n0 ${objects.length + 1}\n0000000000 65535 f \n`;
  for (const [index, object] of objects.entries()) {
    table += `${String(body.length).padStart(10, "0")} 00000 n \n`;
    body += `${index + 1} 0 obj\n${object}\nendobj\n`;
  }
  const trailer = `trailer\n<< /Size ${objects.length + 1} /Root 1 0 R >>\nstartxref\n${body.length}\n%%EOF\n`;
  return file(name, body + table + trailer);
}

export const QUESTION = "How often is the lighthouse lens polished?";
export const FACT = "The lighthouse lens is polished every eleven days.";

const filler = (topic) =>
  Array.from(
    { length: 40 },
    (_, line) => `Rule ${line + 1} about ${topic} asks the crew to keep a tidy written record.`,
  );

/** Four pages, with `FACT` in the middle of the third: far below the first screen. */
export const handbook = pdf("handbook.pdf", [
  filler("moorings"),
  filler("cargo"),
  filler("beacons").toSpliced(20, 0, FACT),
  filler("tides"),
]);
