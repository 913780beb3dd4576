from roost.app.tools.base import Tool
from roost.app.tools.bash import Bash
from roost.app.tools.edit import Edit
from roost.app.tools.glob import Glob
from roost.app.tools.grep import Grep
from roost.app.tools.monitor import Monitor
from roost.app.tools.notebook_edit import NotebookEdit
from roost.app.tools.read import Read
from roost.app.tools.task_control import TaskOutput, TaskStop
from roost.app.tools.write import Write

TOOLS: dict[str, type[Tool]] = {
    tool.__name__: tool
    for tool in (Bash, Edit, Glob, Grep, Read, Write, Monitor, NotebookEdit, TaskOutput, TaskStop)
}
