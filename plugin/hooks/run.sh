#!/bin/sh
# Pass the hook to gitmemory. This never exits with 2, which would have the client act on what it says.
if command -v gitmemory >/dev/null; then
    trouble=$(PYTHONPATH= PYTHONHOME= gitmemory hook plugin 2>&1 >&3 3>&-)
    status=$?
    case $status in
        0) exit 0 ;;
        2) ;; # a release that is older than the plugin
        *) printf '%s\n' "$trouble" >&2; exit 1 ;;
    esac
fi 3>&1

folder=${CLAUDE_PLUGIN_DATA:-${CLAUDE_CONFIG_DIR:-$HOME/.claude}/gitmemory}
[ "$1" = start ] && mkdir -p "$folder" && mkdir "$folder/told-how-to-install" 2>/dev/null || exit 0
advice='The gitmemory plugin keeps no history yet, as gitmemory 0.2 or newer is not on PATH. To install it, run `pipx install .` or `pip install .` in a clone of its repository, which `claude plugin marketplace list` names.'
printf '{"systemMessage": "%s", "hookSpecificOutput": {"hookEventName": "SessionStart", "additionalContext": "%s"}}\n' "$advice" "$advice"
