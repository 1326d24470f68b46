"""Usage: python tour.py REVISION SERVER. Does what tour.js does, with the official Python client."""

import json
import os
import sys
from contextlib import AsyncExitStack

import anyio
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import create_mcp_http_client, streamable_http_client

MODERN = "2026-07-28"
URI = "filesystem://Angebote/notiz.txt"


async def transport(server, stack):
    if "url" not in server:
        return StdioServerParameters(**server, env=dict(os.environ))
    http = create_mcp_http_client(headers={"Authorization": f"Bearer {server['token']}"})
    return streamable_http_client(server["url"], http_client=await stack.enter_async_context(http))


async def tour(revision, server):
    announce, updates = anyio.create_memory_object_stream(100)

    async def on_message(message):
        if getattr(message, "method", None) == "notifications/resources/updated":
            announce.send_nowait(message.params)

    async with AsyncExitStack() as stack:
        mode = "auto" if revision == MODERN else "legacy"
        client = Client(await transport(server, stack), mode=mode, message_handler=on_message)
        await stack.enter_async_context(client)
        if revision == MODERN:
            updates = await stack.enter_async_context(client.listen(resource_subscriptions=[URI]))
        else:
            await client.subscribe_resource(URI)

        async def structured(tool, **arguments):
            return (await client.call_tool(tool, arguments)).structured_content

        async def read(path):
            return (await client.call_tool("read_file", {"path": path})).content[0].text

        return {
            "revision": client.protocol_version,
            "tools": len((await client.list_tools()).tools),
            "listed": [e["path"] for e in (await structured("list_directory", path="Angebote"))["entries"]],
            "found": [m["path"] for m in (await structured("search_files", content="müller"))["matches"]],
            "read": await read("Angebote/notiz.txt"),
            "large": len(await read("large.txt")),
            "is_resource": any(str(r.uri) == URI for r in (await client.list_resources()).resources),
            "resource": (await client.read_resource(URI)).contents[0].text,
            "written": (await structured("write_file", path="Angebote/notiz.txt", content="Grüße"))["size"],
            "updated": str((await anext(updates)).uri),
        }


json.dump(anyio.run(tour, sys.argv[1], json.loads(sys.argv[2])), sys.stdout)
