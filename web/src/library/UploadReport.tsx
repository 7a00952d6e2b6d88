import { Button, CloseButton, Group, Progress, Stack, Text } from "@mantine/core";
import { useState, type ReactNode } from "react";
import { countOf, formatCount, joinFacts } from "../ui/format";
import classes from "./Library.module.css";
import type { Outcome } from "./upload";
import { useUploads } from "./UploadsProvider";

const PROBLEMS_PER_PAGE = 100;

/** Progress, then the outcome. A file that was refused has no document, so this is the only place that shows it. */
export function UploadReport(): ReactNode {
  const { report, sending, add, dismiss } = useUploads();
  const [shown, setShown] = useState(PROBLEMS_PER_PAGE);
  if (!report) return null;

  const { total, outcomes } = report;
  const problems = outcomes.filter((outcome) => "reason" in outcome);
  const unsent = outcomes.filter((outcome) => outcome.kind === "unsent");

  return (
    <Stack component="section" aria-label="Upload" className={classes.report} gap={6}>
      <Group justify="space-between" wrap="nowrap" gap="xs" mih={22}>
        <Text role="status" size="sm">
          {sending
            ? `Sending ${formatCount(outcomes.length + 1)} of ${countOf(total, "file")}`
            : summarize(outcomes)}
        </Text>
        {!sending && <CloseButton size="sm" aria-label="Dismiss the upload report" onClick={dismiss} />}
      </Group>
      {sending && (
        <Progress
          aria-label="Files sent"
          size="sm"
          animated
          value={Math.max(5, (100 * outcomes.length) / total)}
        />
      )}
      {problems.length > 0 && (
        <ul className={classes.problems} aria-label="Files not added" tabIndex={0}>
          {problems.slice(0, shown).map(({ path, reason }, index) => (
            <li key={index}>
              <div>{path}</div>
              <div className={classes.failure}>{reason}</div>
            </li>
          ))}
          {problems.length > shown && (
            <li>
              <Button variant="subtle" size="compact-xs" onClick={() => setShown(shown + PROBLEMS_PER_PAGE)}>
                Show more
              </Button>
            </li>
          )}
        </ul>
      )}
      {!sending && unsent.length > 0 && (
        <Button variant="default" size="xs" onClick={() => add({ files: unsent, unreadable: [] })}>
          Send {countOf(unsent.length, "file")} again
        </Button>
      )}
    </Stack>
  );
}

function summarize(outcomes: Outcome[]): string {
  function tally(label: string, ...kinds: Outcome["kind"][]): string | false {
    const count = outcomes.filter(({ kind }) => kinds.includes(kind)).length;
    return count > 0 && `${formatCount(count)} ${label}`;
  }
  const facts = joinFacts(
    tally("uploaded", "stored"),
    tally("unchanged", "unchanged"),
    tally("not added", "refused", "unsent"),
  );
  return facts || "That folder holds no files.";
}
