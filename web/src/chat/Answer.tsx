import { Group } from "@mantine/core";
import { useDeferredValue, type ReactNode } from "react";
import type { Source } from "../api/types";
import { Markdown, type TextRun } from "../markdown/Markdown";
import { CitationLink } from "./CitationLink";
import { citedNumbers, splitCitations } from "./citations";

interface Props {
  turnNumber: number;
  text: string;
  sources: Source[];
}

export function Answer({ turnNumber, text, sources }: Props): ReactNode {
  // Deltas may come faster than a long answer is parsed, and typing must not wait for either.
  const shownText = useDeferredValue(text);
  const cited = citedNumbers(shownText, sources.length);

  function link(number: number, key: number, named = false): ReactNode {
    const source = sources[number - 1];
    return source && <CitationLink key={key} {...{ turnNumber, number, source, named }} />;
  }

  function renderText(run: TextRun): ReactNode {
    if (run.verbatim) return run.text;
    return splitCitations(run.text, sources.length).map((piece, index) =>
      typeof piece === "number" ? link(piece, index) : piece,
    );
  }

  return (
    <div>
      <Markdown source={shownText} renderText={renderText} />
      {cited.length > 0 && (
        <Group role="group" aria-label="Sources" gap={6}>
          {cited.map((number) => link(number, number, true))}
        </Group>
      )}
    </div>
  );
}
