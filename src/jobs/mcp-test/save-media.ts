import path from "node:path";
import { asObject, asString, objectsIn } from "../../json/value.ts";
import { writeAside } from "../../recording/output-file.ts";
import { safeFileName } from "../../recording/recording-file.ts";
import { type Message, resultOf } from "../../wire/message.ts";

const EXTENSIONS: Record<string, string> = { jpeg: "jpg", mpeg: "mp3", plain: "txt", octet: "bin", gzip: "gz" };

/** Writes a result's images, audio and blobs to `folder`. The server has no say in their names but the extension. */
export function saveMedia(folder: string, stem: string, response: Message, note?: (text: string) => void): string[] {
  return objectsIn(resultOf(response).content).flatMap((block, index) => {
    const resource = asObject(block.resource);
    const data = asString(block.type === "resource" ? resource.blob : block.data);
    if (data === undefined) return [];
    const subtype =
      /\/(?:x-)?([a-z0-9]{1,8})\b/.exec(asString(block.mimeType ?? resource.mimeType) ?? "")?.[1] ?? "bin";
    const file = path.join(folder, `${safeFileName(stem)}-${index}.${EXTENSIONS[subtype] ?? subtype}`);
    writeAside(file, [Buffer.from(data, "base64")], note);
    return file;
  });
}
