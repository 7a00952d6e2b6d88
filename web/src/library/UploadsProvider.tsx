// The upload queue. It lives above the documents pane, which comes and goes with the width of the screen.

import { useWindowEvent } from "@mantine/hooks";
import { createContext, use, useRef, useState, type ReactNode } from "react";
import type { Selection } from "./pickedFiles";
import { upload, type Outcome } from "./upload";

interface Report {
  total: number;
  outcomes: Outcome[];
}

interface Uploads {
  /** Covers all that was added since the queue was last idle; null once dismissed. */
  report: Report | null;
  sending: boolean;
  add: (selection: Selection) => void;
  dismiss: () => void;
}

const UploadsContext = createContext<Uploads | null>(null);

export function useUploads(): Uploads {
  const uploads = use(UploadsContext);
  if (!uploads) throw new Error("useUploads needs an UploadsProvider");
  return uploads;
}

export function UploadsProvider({ onAdd, children }: { onAdd?: () => void; children: ReactNode }): ReactNode {
  const [report, setReport] = useState<Report | null>(null);
  const queue = useRef(Promise.resolve());
  const sending = isSending(report);

  useWindowEvent("beforeunload", (event) => {
    if (sending) event.preventDefault();
  });

  function extend(fileCount: number, outcomes: Outcome[]): void {
    setReport((current) => {
      const base = current && isSending(current) ? current : { total: 0, outcomes: [] };
      return { total: base.total + fileCount, outcomes: [...base.outcomes, ...outcomes] };
    });
  }

  function add({ files, unreadable }: Selection): void {
    onAdd?.();
    extend(
      files.length + unreadable.length,
      unreadable.map((refusal) => ({ kind: "refused", ...refusal })),
    );
    queue.current = queue.current.then(async () => {
      for await (const outcomes of upload(files)) extend(0, outcomes);
    });
  }

  return (
    <UploadsContext value={{ report, sending, add, dismiss: () => setReport(null) }}>
      {children}
    </UploadsContext>
  );
}

function isSending(report: Report | null): boolean {
  return report !== null && report.outcomes.length < report.total;
}
