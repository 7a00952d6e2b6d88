import { Divider } from "@mantine/core";
import { useEffect, useLayoutEffect, useRef, useState, type ReactNode, type RefObject } from "react";
import { Markdown, type TextRun } from "../markdown/Markdown";
import type { Block } from "./blocks";
import { displayedOffset, overlaps, shift, type Span } from "./spans";
import classes from "./Viewer.module.css";

const PIXELS_PER_CHARACTER = 0.45;

interface Props {
  text: string;
  block: Block;
  isMarkdown: boolean;
  highlight: Span | null;
  /** Renders at once, without waiting to come into view. */
  eager: boolean;
  scroller: RefObject<HTMLElement | null>;
}

/** Until it nears the view a block is raw text of a fixed height, which costs no layout but can be searched. */
export function TextBlock({ text, block, isMarkdown, highlight, eager, scroller }: Props): ReactNode {
  const element = useRef<HTMLDivElement>(null);
  const [rendered, setRendered] = useState(eager);
  const source = block.prefix + text.slice(block.start, block.end);
  const estimatedHeight = Math.ceil(source.length * PIXELS_PER_CHARACTER) + 40;

  useEffect(() => {
    if (rendered || !element.current) return undefined;
    const observer = new IntersectionObserver(
      (entries) => entries.some((entry) => entry.isIntersecting) && setRendered(true),
      { root: scroller.current, rootMargin: "100% 0px" },
    );
    observer.observe(element.current);
    return () => observer.disconnect();
  }, [rendered, scroller]);

  // A block above the view that takes its true height must not move the text being read. Not every browser
  // has scroll anchoring, so it is done here for all.
  useLayoutEffect(() => {
    if (eager || !rendered || !element.current || !scroller.current) return;
    const { top, height } = element.current.getBoundingClientRect();
    if (top < scroller.current.getBoundingClientRect().top)
      scroller.current.scrollBy(0, height - estimatedHeight);
  }, [eager, rendered, estimatedHeight, scroller]);

  if (!rendered) {
    return (
      <div ref={element} className={classes.waiting} style={{ height: estimatedHeight }}>
        {source}
      </div>
    );
  }

  const marked =
    highlight &&
    shift(
      { start: Math.max(highlight.start, block.start), end: highlight.end },
      block.prefix.length - block.start,
    );
  const renderText = (run: TextRun) => markRun(run, source, marked);
  return (
    <div ref={element} className={isMarkdown ? classes.block : classes.plain}>
      {block.anchor && <Divider className={classes.anchor} label={block.anchor} />}
      {isMarkdown ? (
        <Markdown source={source} renderText={renderText} />
      ) : (
        renderText({ text: source, start: 0, end: source.length, verbatim: true })
      )}
    </div>
  );
}

function markRun(run: TextRun, source: string, marked: Span | null): ReactNode {
  if (!marked || !overlaps(run, marked)) return run.text;
  const runSource = source.slice(run.start, run.end);
  const from = marked.start <= run.start ? 0 : displayedOffset(runSource, run.text, marked.start - run.start);
  const to = displayedOffset(runSource, run.text, marked.end - run.start);
  return (
    <>
      {run.text.slice(0, from)}
      {from < to && <mark>{run.text.slice(from, to)}</mark>}
      {run.text.slice(to)}
    </>
  );
}
