// Files from a picker or a drop, each with its path inside the folder that was chosen.

export interface PickedFile {
  path: string;
  file: File;
}

export interface Refusal {
  path: string;
  reason: string;
}

export interface Selection {
  files: PickedFile[];
  unreadable: Refusal[];
}

/** `.git`, `.DS_Store` and the like are left out of a folder, though not when picked by themselves. */
function isHiddenInFolder(path: string): boolean {
  return path.includes("/.");
}

export function selectionFromPicker(files: File[]): Selection {
  const picked = files.map((file) => ({ file, path: file.webkitRelativePath || file.name }));
  return { files: picked.filter(({ path }) => !isHiddenInFolder(path)), unreadable: [] };
}

export async function selectionFromDrop(transfer: DataTransfer): Promise<Selection> {
  // The browser empties the transfer at the first `await`, so all is taken out of it first.
  const items = [...transfer.items].map((item) => ({
    entry: item.webkitGetAsEntry(),
    file: item.getAsFile(),
  }));
  const selection: Selection = { files: [], unreadable: [] };
  for (const { entry, file } of items) {
    if (entry?.isDirectory) await collect(entry, selection);
    else if (file) selection.files.push({ file, path: file.name });
  }
  return selection;
}

async function collect(entry: FileSystemEntry, selection: Selection): Promise<void> {
  const path = entry.fullPath.slice(1);
  if (isHiddenInFolder(path)) return;
  try {
    if (entry.isDirectory) {
      for (const child of await childrenOf(entry as FileSystemDirectoryEntry))
        await collect(child, selection);
    } else {
      const file = await new Promise<File>((resolve, reject) =>
        (entry as FileSystemFileEntry).file(resolve, reject),
      );
      selection.files.push({ file, path });
    }
  } catch {
    selection.unreadable.push({ path, reason: "The browser could not read it. Check its permissions." });
  }
}

/** A reader hands out about a hundred entries at a time, and none at the end. */
async function childrenOf(folder: FileSystemDirectoryEntry): Promise<FileSystemEntry[]> {
  const reader = folder.createReader();
  const children: FileSystemEntry[] = [];
  for (;;) {
    const some = await new Promise<FileSystemEntry[]>((resolve, reject) =>
      reader.readEntries(resolve, reject),
    );
    if (some.length === 0) return children;
    children.push(...some);
  }
}
