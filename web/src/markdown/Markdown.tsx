// Markdown from a model or a document becomes React elements, node by node, so none of it can become HTML.

import type { Link, Nodes, Parents, Table } from "mdast";
import { createElement, Fragment, useMemo, type ReactNode } from "react";
import { isSafeLink } from "./links";
import classes from "./Markdown.module.css";
import { parseMarkdown } from "./parse";

/** A run of displayed text, and the part of the source that it comes from. */
export interface TextRun {
  text: string;
  start: number;
  end: number;
  /** True in code and in links. */
  verbatim: boolean;
}

interface Props {
  source: string;
  renderText: (run: TextRun) => ReactNode;
}

interface Context extends Omit<TextRun, "text">, Props {
  depth: number;
}

const MAX_DEPTH = 40;

const PLAIN_ELEMENTS: Partial<Record<Nodes["type"], string>> = {
  paragraph: "p",
  blockquote: "blockquote",
  emphasis: "em",
  strong: "strong",
  delete: "del",
};

export function Markdown({ source, renderText }: Props): ReactNode {
  const tree = useMemo(() => parseMarkdown(source), [source]);
  const context = { source, renderText, start: 0, end: source.length, verbatim: false, depth: 0 };
  return <div className={classes.prose}>{tree ? render(tree, context) : renderSource(context)}</div>;
}

function render(node: Nodes, outer: Context): ReactNode {
  const context = {
    ...outer,
    start: node.position?.start.offset ?? outer.start,
    end: node.position?.end.offset ?? outer.end,
    depth: outer.depth + 1,
  };
  if (context.depth > MAX_DEPTH) return renderSource(context);

  switch (node.type) {
    case "text":
      return context.renderText({ ...context, text: node.value });
    case "inlineCode":
      return <code>{renderVerbatim(node.value, context)}</code>;
    case "code":
      return (
        <pre tabIndex={0}>
          <code>{renderVerbatim(node.value, context)}</code>
        </pre>
      );
    case "html":
      // A table cell has no other way to break a line.
      return /^<br\s*\/?>$/i.test(node.value) ? <br /> : renderSource(context);
    case "break":
      return <br />;
    case "thematicBreak":
      return <hr />;
    case "heading":
      // The page's own headings take the first two levels.
      return createElement(`h${Math.min(node.depth + 2, 6)}`, null, renderChildren(node, context));
    case "list":
      return createElement(node.ordered ? "ol" : "ul", { start: node.start }, renderChildren(node, context));
    case "listItem":
      return <li data-checked={node.checked}>{renderChildren(node, context)}</li>;
    case "table":
      return renderTable(node, context);
    case "link":
      return renderLink(node, context);
    case "image":
      return (
        <span className={classes.image}>Image{node.alt && <>: {renderVerbatim(node.alt, context)}</>}</span>
      );
    default:
      return "children" in node
        ? createElement(PLAIN_ELEMENTS[node.type] ?? Fragment, null, renderChildren(node, context))
        : renderSource(context);
  }
}

function renderChildren(parent: Parents, context: Context): ReactNode {
  return parent.children.map((child, index) => <Fragment key={index}>{render(child, context)}</Fragment>);
}

function renderVerbatim(text: string, context: Context): ReactNode {
  return context.renderText({ ...context, text, verbatim: true });
}

function renderSource(context: Context): ReactNode {
  return renderVerbatim(context.source.slice(context.start, context.end), context);
}

function renderLink(link: Link, context: Context): ReactNode {
  const label = renderChildren(link, { ...context, verbatim: true });
  if (!isSafeLink(link.url)) return label;
  return (
    <a href={link.url} title={link.url} target="_blank" rel="noopener noreferrer">
      {label}
    </a>
  );
}

function renderTable(table: Table, context: Context): ReactNode {
  const [header, ...body] = table.children.map((row, rowIndex) => (
    <tr key={rowIndex}>
      {row.children.map((cell, column) =>
        createElement(
          rowIndex === 0 ? "th" : "td",
          { key: column, style: { textAlign: table.align?.[column] ?? "start" } },
          render(cell, context),
        ),
      )}
    </tr>
  ));
  return (
    <div className={classes.table} tabIndex={0}>
      <table>
        <thead>{header}</thead>
        <tbody>{body}</tbody>
      </table>
    </div>
  );
}
