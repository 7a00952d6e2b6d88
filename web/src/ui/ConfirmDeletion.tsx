import { Button, Group, Modal, Stack, Text } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { ErrorNotice } from "./Notice";
import { useReturnFocus } from "./useReturnFocus";

interface Props {
  title: string;
  children: ReactNode;
  remove: () => Promise<unknown>;
  onClose: () => void;
}

export function ConfirmDeletion({ title, children, remove, onClose }: Props): ReactNode {
  const deletion = useMutation({ mutationFn: remove, onSuccess: onClose });
  useReturnFocus();
  return (
    <Modal opened centered title={<b>{title}</b>} withCloseButton={false} onClose={onClose} zIndex={300}>
      <Stack>
        <Text size="sm" style={{ overflowWrap: "anywhere" }}>
          {children} This cannot be undone.
        </Text>
        {deletion.error && <ErrorNotice error={deletion.error} />}
        <Group justify="end" gap="xs">
          <Button variant="default" onClick={onClose}>
            Cancel
          </Button>
          <Button color="red.9" loading={deletion.isPending} onClick={() => deletion.mutate()}>
            Delete
          </Button>
        </Group>
      </Stack>
    </Modal>
  );
}
