"""The events that Claude Code 2.1 and Codex 0.177 print, cut down to the fields that matter."""

CLAUDE_START = {"type": "system", "subtype": "init", "tools": ["Bash"], "cwd": "/somewhere"}
CLAUDE_RETRY = {"type": "system", "subtype": "api_retry", "error": "server_error"}
CODEX_START = [{"type": "thread.started"}, {"type": "turn.started"}]
CODEX_END = {"type": "turn.completed", "usage": {"input_tokens": 120, "output_tokens": 7}}


def claude_says(block, model="claude-opus-5-6"):
    block = {"type": "text", "text": block} if isinstance(block, str) else block
    return {"type": "assistant", "message": {"model": model, "content": [block]}}


def claude_uses(tool, given, output, *, failed=False):
    result = {"type": "tool_result", "tool_use_id": str(given), "content": output}
    return [
        claude_says({"type": "tool_use", "id": str(given), "name": tool, "input": given}),
        {"type": "user", "message": {"content": [{**result, "is_error": failed}]}},
    ]


def claude_injects(text):
    content = [{"type": "text", "text": text}]
    return {"type": "user", "isSynthetic": True, "message": {"content": content}}


def claude_ends(text, **fields):
    usage = {"input_tokens": 100, "cache_read_input_tokens": 20, "output_tokens": 7}
    result = {"type": "result", "subtype": "success", "is_error": False, "result": text}
    return {**result, "usage": usage, "total_cost_usd": 0.25, **fields}


def claude_answers(text):
    return [claude_says(text), claude_ends(text)]


def claude_fails(kind, text, **fields):
    said = {**claude_says(text, "<synthetic>"), "error": kind}
    return [said, claude_ends(text, is_error=True, **fields)]


def codex_item(kind, **fields):
    return {"type": "item.completed", "item": {"id": str(fields), "type": kind, **fields}}


def codex_runs(command, output, exit_code=0):
    command = f"/bin/bash -c '{command}'"
    return codex_item(
        "command_execution", command=command, aggregated_output=output, exit_code=exit_code
    )


def codex_answers(text):
    return [codex_item("agent_message", text=text), CODEX_END]


def codex_fails(message):
    return [{"type": "turn.failed", "error": {"message": message}}]
