import { Button, Group } from "@mantine/core";
import { useRef, type ReactNode } from "react";
import { Icon } from "../ui/Icon";
import { selectionFromPicker } from "./pickedFiles";
import { useUploads } from "./UploadsProvider";

export function AddButtons({ prominent = false }: { prominent?: boolean }): ReactNode {
  const size = prominent ? "sm" : "xs";
  return (
    <Group gap="xs" grow={!prominent} justify="center">
      <PickerButton size={size} variant={prominent ? "filled" : "default"} folder={false} />
      <PickerButton size={size} variant="default" folder />
    </Group>
  );
}

function PickerButton({ folder, ...look }: { folder: boolean; size: string; variant: string }): ReactNode {
  const { add } = useUploads();
  const input = useRef<HTMLInputElement>(null);

  function pick(): void {
    if (!input.current) return;
    input.current.webkitdirectory = folder;
    // Otherwise picking the same file twice would not count as a change.
    input.current.value = "";
    input.current.click();
  }

  return (
    <div>
      <Button
        {...look}
        fullWidth
        leftSection={<Icon name={folder ? "folder" : "upload"} size={16} />}
        onClick={pick}
      >
        {folder ? "Add a folder" : "Add files"}
      </Button>
      <input
        ref={input}
        type="file"
        multiple
        hidden
        onChange={(event) => add(selectionFromPicker([...(event.currentTarget.files ?? [])]))}
      />
    </div>
  );
}
