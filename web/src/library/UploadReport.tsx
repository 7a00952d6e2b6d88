import { Anchor, Button, CloseButton, Group, Progress, Stack, Text } from "@mantine/core";
import { useState, type ReactNode } from "react";
import { countOf, formatCount, joinFacts } from "../ui/format";
import classes from "./Library.module.css";
import type { Outcome } from "./upload";
import { useUploads } from "./UploadsProvider";

const PATHS_AT_FIRST = 3;

/** Progress, then the outcome. A file that was refused has no document, so this is the only place that shows it. */
export function UploadReport(): ReactNode {
  const { report, sending, add, dismiss } = useUploads();
  if (!report) return null;

  const { total, outcomes } = report;
  const problems = outcomes.filter((outcome) => "reason" in outcome);
  const reasons = [...new Set(problems.map(({ reason }) => reason))];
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
      {reasons.length > 0 && (
        <ul className={classes.problems} aria-label="Files not added" tabIndex={0}>
          {reasons.map((reason) => (
            <li key={reason}>
              <div className={classes.failure}>{reason}</div>
              <Paths
                paths={problems.filter((problem) => problem.reason === reason).map(({ path }) => path)}
              />
            </li>
          ))}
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

function Paths({ paths }: { paths: string[] }): ReactNode {
  const [expanded, setExpanded] = useState(false);
  const shown = expanded ? paths : paths.slice(0, PATHS_AT_FIRST);
  return (
    <>
      <div className={classes.paths}>{shown.join("\n")}</div>
      {shown.length < paths.length && (
        <Anchor component="button" size="xs" onClick={() => setExpanded(true)}>
          Show {formatCount(paths.length - shown.length)} more
        </Anchor>
      )}
    </>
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
