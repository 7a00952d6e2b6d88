import { useWindowEvent } from "@mantine/hooks";
import { useState, type ReactNode } from "react";
import { Icon } from "../ui/Icon";
import classes from "./Library.module.css";
import { selectionFromDrop } from "./pickedFiles";
import { useUploads } from "./UploadsProvider";

/** Makes the whole window accept files and folders. */
export function DropTarget(): ReactNode {
  const { add } = useUploads();
  const [dragging, setDragging] = useState(false);

  useWindowEvent("dragover", (event) => {
    if (!carriesFiles(event.dataTransfer)) return;
    event.preventDefault();
    setDragging(true);
  });
  useWindowEvent("drop", (event) => {
    if (!carriesFiles(event.dataTransfer)) return;
    event.preventDefault();
    setDragging(false);
    void selectionFromDrop(event.dataTransfer).then(add);
  });
  useWindowEvent("dragleave", (event) => {
    if (!event.relatedTarget) setDragging(false);
  });

  return (
    dragging && (
      <div className={classes.dropTarget}>
        <Icon name="upload" size={40} />
        Drop to add to your documents
      </div>
    )
  );
}

function carriesFiles(transfer: DataTransfer | null): transfer is DataTransfer {
  return transfer?.types.includes("Files") ?? false;
}
