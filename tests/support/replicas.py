"""Several planning servers behind a proxy that gives each request to the next."""

from contextlib import ExitStack
from itertools import cycle

import httpx2
from starlette.applications import Starlette
from starlette.responses import Response
from starlette.routing import Route

import nbpilot_client
from nbpilot_server.app import create_app
from nbpilot_server.engines.choice import Engines
from support.runs import notebook_in
from support.serving import serving


def notebook_from(replicas, problem, data, out, **arguments):
    with ExitStack() as stack:
        urls = cycle([stack.enter_context(serving(create_app(Engines()))) for _ in range(replicas)])

        async def forward(request):
            async with httpx2.AsyncClient(
                base_url=next(urls), trust_env=False, timeout=120
            ) as client:
                reply = await client.request(
                    request.method, request.url.path, content=await request.body()
                )
            ours = {
                name: value for name, value in reply.headers.items() if name.startswith("x-nbpilot")
            }
            return Response(reply.content, reply.status_code, ours)

        proxy = Starlette(routes=[Route("/{path}", forward, methods=["GET", "POST"])])
        url = stack.enter_context(serving(proxy))
        assert (
            nbpilot_client.run(problem, data, out=out, server=url, **arguments).status
            == "completed"
        )
    return notebook_in(out)
