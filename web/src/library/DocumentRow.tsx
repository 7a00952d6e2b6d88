import { Loader } from "@mantine/core";
import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { asSentence } from "../api/errors";
import type { LibraryDocument } from "../api/types";
import { CHAT_PATH, withPanel } from "../shell/address";
import { countOf, formatSize, joinFacts } from "../ui/format";
import { Icon } from "../ui/Icon";
import { IconButton } from "../ui/IconButton";
import classes from "./Library.module.css";

const STATE_LABELS: Record<LibraryDocument["processing"]["state"], string> = {
  queued: "Reading",
  searchable: "Searchable by keyword",
  ready: "Ready",
  failed: "Failed",
};

interface Props {
  document: LibraryDocument;
  onOpen?: () => void;
  onDelete: () => void;
}

export function DocumentRow({ document, onOpen, onDelete }: Props): ReactNode {
  const { identity, file, path, processing } = document;
  const { state, error, warnings } = processing;
  const folder = path.slice(0, Math.max(path.lastIndexOf("/"), 0));
  const size = file.file_size_bytes != null && formatSize(file.file_size_bytes);

  return (
    <div className={classes.row} data-state={state}>
      <Link
        from={CHAT_PATH}
        search={withPanel({ document: identity.document_uid })}
        className={classes.open}
        title={path}
        onClick={onOpen}
      >
        <span className={classes.symbol}>
          {state === "queued" ? <Loader size={16} /> : <Icon name={state === "failed" ? "alert" : "file"} />}
        </span>
        <span className={classes.name}>{identity.document_name}</span>
        <span className={classes.facts}>{joinFacts(STATE_LABELS[state], size, folder)}</span>
        {error && <span className={classes.failure}>{asSentence(error)}</span>}
        {warnings[0] && (
          <span className={classes.warning}>
            {warnings.length > 1 && `${countOf(warnings.length, "warning")}. `}
            {asSentence(warnings[0])}
          </span>
        )}
      </Link>
      <IconButton className={classes.delete} icon="trash" label={`Delete ${path}`} onClick={onDelete} />
    </div>
  );
}
