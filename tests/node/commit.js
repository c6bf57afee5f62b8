// Queries, stages and commits with the official TypeScript client. Prints each commit answer's first line.
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";

const { MCP_URL, TOKEN } = process.env;
const client = new Client({ name: "test", version: "1" }, { capabilities: { elicitation: {} } });
client.setRequestHandler(ElicitRequestSchema, async () => ({ action: "accept", content: {} }));
const requestInit = { headers: { authorization: `Bearer ${TOKEN}` } };
await client.connect(new StreamableHTTPClientTransport(new URL(MCP_URL), { requestInit }));

async function facts(name, args) {
  const result = await client.callTool({ name, arguments: args });
  return JSON.parse(result.content[0].text.split("\n")[0]);
}

const { wsId } = await facts("os_query_builder", { osName: "MXAPIWODETAIL", where: "siteid='BEDFORD' and wonum='1001'" });
await facts("ws_update_field", { wsId, restId: "#1", field: "wopriority", value: "9" });
console.log(JSON.stringify(await facts("ws_commit", { wsId })));
await client.close();
