/**
 * Runs in Aider's own Python. Its command line cannot drop Aider's prompt or take a history, so this lets Aider read
 * its settings and keys, stops it before it opens a project, and serves its model layer as JSON-RPC.
 */
export const SCRIPT = `
import json, os, sys, threading

output, sys.stdout = sys.stdout, sys.stderr
requests, sys.stdin = sys.stdin.buffer, open(os.devnull)
writing, wanted = threading.Lock(), set()
overrides = json.loads(os.environ.pop("GATEWAY_OVERRIDES"))

import aider
from aider import main, models, onboarding
from aider.llm import litellm


class Configured(Exception):
    pass


def stop(args, *_):
    raise Configured(args.model)


def send(**message):
    with writing:
        print(json.dumps(message), file=output, flush=True)


def describe():
    main.select_default_model = stop
    try:
        main.main(["--no-git", "--no-check-update", "--no-analytics", "--no-fancy-input", "--no-pretty"])
    except Configured as configured:
        name = configured.args[0] or onboarding.try_to_select_default_model()
    else:
        raise RuntimeError("It could not read its settings")
    # With this it would pose as Copilot's own client.
    os.environ.pop("GITHUB_COPILOT_TOKEN", None)
    litellm._load_litellm()
    return {"version": aider.__version__, "model": name}


def inspect(model):
    found = models.Model(model, weak_model=False, editor_model=False)
    provider = litellm.get_llm_provider(found.name)[1].upper()
    addresses = [os.environ.get(provider + ending) for ending in ("_API_BASE", "_BASE_URL")]
    addresses += [(found.extra_params or {}).get(key) for key in ("api_base", "base_url")]
    return {"missingKeys": found.missing_keys, "addresses": [each for each in addresses if each]}


def complete(call, model, messages):
    chosen = models.Model(model, weak_model=False, editor_model=False)
    chosen.use_temperature = False
    once = {"max_retries": 0, "num_retries": 0, "stream_options": {"include_usage": True}}
    chosen.extra_params = {**(chosen.extra_params or {}), **once, **overrides}
    usage = None
    try:
        stream = chosen.send_completion(messages, None, True)[1]
        for chunk in stream:
            if call not in wanted:
                getattr(stream.completion_stream, "close", lambda: None)()
                break
            usage = getattr(chunk, "usage", usage)
            for choice in chunk.choices:
                send(method="delta", params={"call": call, **choice.delta.model_dump()})
    finally:
        wanted.discard(call)
    # The chunks always end in a reason, even where the vendor gave none.
    return {"reason": stream.received_finish_reason or stream.intermittent_finish_reason, **({"usage": usage.model_dump()} if usage else {})}


def serve(id, method, params):
    try:
        result = {"describe": describe, "inspect": inspect, "complete": complete, "ping": dict}[method](**params)
    except Exception as error:
        result = {"failure": {"message": str(error), "status": getattr(error, "status_code", 502)}}
    send(id=id, result=result)


for line in requests:
    request = json.loads(line)
    if request["method"] == "cancel":
        wanted.discard(request["params"]["call"])
        continue
    if request["method"] == "complete":
        wanted.add(request["params"]["call"])
    threading.Thread(target=serve, kwargs=request, daemon=True).start()
`;
