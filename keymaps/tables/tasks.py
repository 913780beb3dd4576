from roost.keymaps.table import Action, Keymap

KEYMAPS = (
    Keymap(
        "Task",
        "In a session",
        Action(
            "task:background",
            "ctrl+b, ctrl+x ctrl+b",
            "Move the running command or agent to the background",
            palette=True,
        ),
        Action("chat:killAgents", "ctrl+x ctrl+k", "Twice: stop all background subagents"),
        Action("app:toggleTodos", "ctrl+t", "Show or hide the model's checklist", palette=True),
    ),
    Keymap("Tasks", "In /tasks", Action("tasks:stop", "x", "Stop the task")),
)
