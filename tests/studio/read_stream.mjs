// Reads a follow-up with the parser of the npm package `ai`, and prints the message that it built.
// usage: node read_stream.mjs FOLDER_WITH_NODE_MODULES URL TOKEN BODY

import { createRequire } from "node:module";
import { resolve } from "node:path";

const [folder, api, token, body] = process.argv.slice(2);
const { DefaultChatTransport, readUIMessageStream } = createRequire(resolve(folder, "index.js"))(
  "ai",
);

const transport = new DefaultChatTransport({
  api,
  headers: { Authorization: `Bearer ${token}` },
  prepareSendMessagesRequest: () => ({ body: JSON.parse(body) }),
});
const stream = await transport.sendMessages({
  chatId: "test",
  messages: [],
  trigger: "submit-message",
});
const errors = [];
let message;
for await (message of readUIMessageStream({
  stream,
  onError: (error) => errors.push(error.message),
}));
console.log(JSON.stringify({ parts: message.parts, errors }));
