from roost.keymaps.table import Action, Keymap

KEYMAPS = (
    Keymap(
        "Chat",
        "In the prompt",
        Action("chat:modelPicker", "alt+p", "Choose the model", palette=True),
        Action("chat:thinkingToggle", "alt+t", "Thinking on or off", palette=True),
        Action("chat:fastMode", "alt+o", "Fast mode on or off", palette=True),
    ),
    Keymap(
        "ModelPicker",
        "In /model",
        Action("modelPicker:decreaseEffort", "left", "Less effort"),
        Action("modelPicker:increaseEffort", "right", "More effort"),
        Action("modelPicker:thisSessionOnly", "s", "Choose without saving it as the default"),
    ),
    Keymap(
        "Resume",
        "In /resume",
        Action("resume:rename", "ctrl+r", "Rename"),
        Action("resume:allWorktrees", "ctrl+w", "Every worktree of this repository, or back"),
        Action("resume:allProjects", "ctrl+a", "Every project, or back"),
        Action("resume:thisBranch", "ctrl+b, ctrl+g", "Only this git branch, or back"),
        Action("resume:expand", "right", "Show a conversation's copies"),
        Action("resume:collapse", "left", "Hide them"),
    ),
    Keymap(
        "MessageSelector",
        "In /rewind",
        Action("messageSelector:top", "K, ctrl+up, shift+up, alt+up", "First prompt"),
        Action("messageSelector:bottom", "J, ctrl+down, shift+down, alt+down", "Last prompt"),
    ),
    Keymap(
        "Aside",
        "In /btw",
        Action("aside:copy", "c", "Copy the answer"),
        Action("aside:fork", "f", "Go on from the answer, in a copy of the conversation"),
        Action("aside:clear", "x", "Forget the side questions"),
    ),
    Keymap("Copy", "In /copy", Action("copy:write", "w", "Write it to a file instead")),
    Keymap("Settings", "In /config", Action("settings:change", "space", "Change; so does enter")),
)
