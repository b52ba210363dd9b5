"""What requests may hold. Keys that are not named here are ignored."""

from typing import TypeVar

from pydantic import BaseModel
from starlette.requests import Request

Body = TypeVar("Body", bound=BaseModel)


class Initialize(BaseModel):
    temporary: bool = False  # its folder is removed with its kernel


class Named(BaseModel):
    notebook_id: str


class Execute(Named):
    code: str
    silent: bool = False
    stream: bool = False
    start: bool = True  # a new kernel, if the notebook has no living one


class CreateFile(Named):
    filename: str
    content: str
    overwrite: bool = True
    make_dirs: bool = True


async def read(request: Request, shape: type[Body]) -> Body:
    return shape.model_validate_json(await request.body() or b"{}")


async def notebook_id(request: Request) -> str:
    """Clients differ in where they put it."""
    given = request.path_params.get("id") or request.query_params.get("notebook_id")
    return given or (await read(request, Named)).notebook_id
