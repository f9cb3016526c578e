// Files that go with a message.

import { request, url } from "../api.js";
import { h, icon } from "../dom.js";
import { size } from "../format.js";

export function encode(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onerror = () => reject(new Error(`${file.name} cannot be read. Attach it again.`));
    reader.onload = () => {
      const media_type = /^[\w.+-]+\/[\w.+-]+$/.test(file.type) ? file.type : "";
      const data = file.size ? reader.result.slice(reader.result.lastIndexOf(",") + 1) : "";
      resolve({ name: file.name.replaceAll("\\", "_"), media_type, data });
    };
    reader.readAsDataURL(file);
  });
}

const addressOf = (run, index) => url`v1/runs/${run.id}/attachments/${index}`;

/** A past run's attachments, ready to be sent again. */
export function attachmentsOf(run) {
  return Promise.all(run.attachments.map(async ({ name, media_type }, index) => {
    const data = await (await request("GET", addressOf(run, index))).blob();
    return encode(new File([data], name, { type: media_type }));
  }));
}

export const fileLabel = (name, bytes) => [icon("file"), h("bdi.clipped", {}, name), h("span.quiet.unbroken", {}, size(bytes))];

export const attachmentLinks = (run) =>
  run.attachments.map((file, index) => h("a.chip", { href: addressOf(run, index), download: true }, fileLabel(file.name, file.size)));
