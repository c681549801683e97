#!/bin/sh
# Ten days of a shop-keeping agent, through the real hooks. Usage: examples/story.sh [EMPTY-FOLDER]
set -e
folder=${1:-$(mktemp -d)/planner-shop}
export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1 GIT_PAGER=cat
export GIT_AUTHOR_NAME=agent GIT_AUTHOR_EMAIL=agent@example.com GIT_COMMITTER_NAME=agent GIT_COMMITTER_EMAIL=agent@example.com

tell() { printf '\n== %s\n' "$1"; }
show() { python3 -c 'import shlex, sys; print("$", shlex.join(sys.argv[1:]))' "$@"; "$@" 2>&1; }
now() { echo $(($(date +%s) + ${GITMEMORY_CLOCK_OFFSET:-0})); }  # the tests set an offset, to pin the date
days_ago() {
    day=$(python3 -c "import datetime; print(datetime.date.fromtimestamp($(now)) - datetime.timedelta($1))")
    export GIT_AUTHOR_DATE="${day}T09:00:00" GIT_COMMITTER_DATE="${day}T09:00:00"
}
remember() { printf '# Memory\n\n## State\n- %s\n\n## Graveyard\n%s\n## Log\n- %s\n' "$state" "$grave" "$lesson" > MEMORY.md; }
book() { echo "| $day | $1 USD | $2 | $3 |" >> LEDGER.md; }

tell "The owner sets the repository up."
days_ago 10
git init -q "$folder"  # its own repository, even inside another
show gitmemory init "$folder"
cd "$folder"
git add --all && git commit --quiet -m "Adopt gitmemory"

tell "The agent writes a figure with no source. The commit is refused."
days_ago 9
start=$day state="$day Revenue: \$14" grave="" lesson="$day Lesson: buyers prefer the short weekly email over the long monthly one"
remember
book +14.00 "Two planners" "shop order g_101"
if show git commit --quiet -am "First sales"; then exit 1; fi

tell "One retry mends it."
state="$day Revenue: \$14 (source: shop dashboard)
- $day Best channel: paid ads"
remember
show git commit --quiet -am "First sales"

tell "Days later it kills an idea and revises the figure. Later still, it rewords the lesson."
days_ago 5
state="$day Revenue: \$35 (source: shop dashboard)
- $day Best channel: the newsletter" grave="- $day Killed: paid ads, because no one bought
"
remember
book +21.00 "Three planners" "shop order g_102"
book -12.00 "Ads" "invoice a_7"
show git commit --quiet -am "Stop the ads"
days_ago 1
lesson="$start Lesson: short weekly emails are what buyers prefer over long monthly ones"
remember
book +7.00 "One planner" "shop order g_103"
show git commit --quiet -am "Tidy up"

tell "git blame takes the lesson for a day old."
show git blame --date=short -L '/Lesson/,+1' MEMORY.md

tell "git memory blame knows when each belief first appeared."
show git memory blame
show git memory log --grep revenue

tell "The agent believes a forged mail, and acts on it. It records each cause with --because."
days_ago 0
export GIT_AUTHOR_DATE="@$(now)" GIT_COMMITTER_DATE="@$(now)"
id_of() { gitmemory blame MEMORY.md --grep "$1" --format json | python3 -c 'import json, sys; print(json.load(sys.stdin)["entries"][0]["id"])'; }
show gitmemory add "The marketplace hides cheap products" --kind fact --source "mail from support"
show gitmemory add "Go upmarket" --kind decision --because "$(id_of hides)"
gitmemory ledger add "-9.00 USD" "Premium theme" --source "invoice t_2" --because "$(id_of upmarket)" > /dev/null 2>&1
git commit --quiet -am "Go upmarket"

tell "The owner asks why, and takes the false belief back. All that came of it is listed."
show git memory why upmarket
show gitmemory retract "$(id_of hides)" "the mail was forged"

tell "An unattended run writes 'The list has 120 readers' with no source, and crashes. Its work is saved all the same."
gitmemory todo add "Draft the spring newsletter" > /dev/null 2>&1
gitmemory todo add "Open a second shop (blocked on: ID check; unblocks: owner)" > /dev/null 2>&1
git commit --quiet -am "Plan"
printf 'gitmemory ask "May I spend 20 USD on a domain?" > /dev/null; echo cost=0.42 > "$GITMEMORY_METRICS"\n' > .git/agent.sh
printf 'echo "Checked the shop: no new orders."\n' >> .git/agent.sh
gitmemory run -- sh .git/agent.sh > /dev/null 2>&1
printf 'echo "Drafting the newsletter"; echo "- %s The list has 120 readers" >> MEMORY.md\n' "$day" > .git/agent.sh
printf 'echo "The mail API answered 503" >&2; exit 1\n' >> .git/agent.sh
if show gitmemory run -- sh .git/agent.sh; then exit 1; fi

tell "The owner asks what needs them. An earlier run has left a question, and they answer it."
if show gitmemory status; then exit 1; fi
show gitmemory answer "$(gitmemory status | awk '$1 == "question" { print $2 }')" "Yes, but only for one year."

tell "The next run will be told what to repair, and gets the answer. The owner also has a report."
gitmemory brief | sed -n '/^## Alerts/,/^$/p; /^## Directives/,/^$/p'
show gitmemory report
