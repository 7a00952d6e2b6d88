import type { LibraryDocument } from "../api/types";

export interface Original {
  href: string;
  label: string;
}

/** The server shows a PDF in the browser and sends any other format as a download. */
export function originalOf({ identity, file }: LibraryDocument, page?: number | null): Original {
  const href = `/knowledge-flow/v1/raw_content/${encodeURIComponent(identity.document_uid)}`;
  if (file.mime_type !== "application/pdf") return { href, label: "Download" };
  return { href: page ? `${href}#page=${page}` : href, label: "Open PDF" };
}
