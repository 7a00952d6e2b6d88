import { memo, useLayoutEffect, useMemo, useRef, type ReactNode } from "react";
import { splitIntoBlocks } from "./blocks";
import { overlaps, type Span } from "./spans";
import { TextBlock } from "./TextBlock";
import classes from "./Viewer.module.css";

/** Text this close to where the reader lands is rendered before the first paint. */
const EAGER_CHARACTERS = 2500;
/** How far down the view a highlight starts, so that what leads up to it shows too. */
const LEAD_IN = 0.2;

interface Props {
  text: string;
  isMarkdown: boolean;
  highlight: Span | null;
}

/** Opens at the highlight. Mount it anew to show another. */
export const DocumentText = memo(function DocumentText({ text, isMarkdown, highlight }: Props): ReactNode {
  const scroller = useRef<HTMLDivElement>(null);
  const blocks = useMemo(() => splitIntoBlocks(text, isMarkdown), [text, isMarkdown]);
  const landing = {
    start: (highlight?.start ?? 0) - EAGER_CHARACTERS,
    end: (highlight?.end ?? 0) + EAGER_CHARACTERS,
  };

  useLayoutEffect(() => {
    const view = scroller.current;
    const mark = view?.querySelector("mark");
    if (!view || !mark) return;
    // Brings a cell of a wide table into view sideways.
    mark.scrollIntoView({ block: "nearest", inline: "nearest" });
    view.scrollBy(
      0,
      mark.getBoundingClientRect().top - view.getBoundingClientRect().top - view.clientHeight * LEAD_IN,
    );
  }, []);

  return (
    <div ref={scroller} className={classes.text} role="document" aria-label="Document text" tabIndex={0}>
      {blocks.map((block) => (
        <TextBlock
          key={block.start}
          eager={overlaps(block, landing)}
          highlight={highlight && overlaps(block, highlight) ? highlight : null}
          {...{ text, block, isMarkdown, scroller }}
        />
      ))}
    </div>
  );
});
