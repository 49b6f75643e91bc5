"""An agent that uses a tool of an MCP server. It needs `pip install mcp`, and MCP_URL."""

import os

from mcp import Client

import murmur_sim as murmur


@murmur.recorded
async def search(query: str) -> str:
    """Search the library's catalogue."""
    async with Client(os.environ["MCP_URL"]) as server:
        result = await server.call_tool("search", {"query": query})

    text = "\n".join(part.text for part in result.content if part.type == "text")
    if result.is_error:
        raise murmur.ToolError(text)
    return text


async def episode(ep: murmur.Episode) -> dict[str, int]:
    librarian = ep.agent("librarian")
    count = await librarian.ask(
        "How many books on starlings do we have?", reply=int, tools=[search]
    )
    return {"count": count}
