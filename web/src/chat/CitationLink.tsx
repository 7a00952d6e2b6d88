import { Text, Tooltip } from "@mantine/core";
import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import type { Source } from "../api/types";
import { plainText } from "../markdown/parse";
import { CHAT_PATH, withPanel } from "../shell/address";
import { joinFacts } from "../ui/format";
import classes from "./CitationLink.module.css";
import { sourceName, sourcePlace } from "./citations";

interface Props {
  turnNumber: number;
  number: number;
  source: Source;
  /** Shows the document's name beside the number. */
  named?: boolean;
}

export function CitationLink({ turnNumber, number, source, named }: Props): ReactNode {
  const label = joinFacts(sourceName(source), sourcePlace(source) ?? source.section);
  return (
    <Tooltip
      label={<Preview label={label} source={source} />}
      classNames={{ tooltip: classes.preview }}
      multiline
      openDelay={300}
    >
      <Link
        from={CHAT_PATH}
        search={withPanel({ turn: turnNumber, source: number })}
        className={named ? classes.named : classes.inline}
        aria-label={named ? undefined : `Source ${number}: ${label}`}
      >
        <span className={classes.number}>{number}</span>
        {named && <span className={classes.name}>{label}</span>}
      </Link>
    </Tooltip>
  );
}

function Preview({ label, source }: { label: string; source: Source }): ReactNode {
  return (
    <>
      <Text size="xs" fw={600}>
        {label}
      </Text>
      <Text size="xs" lineClamp={4}>
        {plainText(source.highlight?.text ?? source.content)}
      </Text>
    </>
  );
}
