chapter "The commit hook"

say "A repository holds the workflows of a three-node cluster. One command guards it."
run deck-git init
run git add --all
run git commit --quiet --message "Add the cluster"

say "An operator gives containerd more time to start, and misspells the field."
replace workflows/components/runtime/containerd.yaml \
  "path: /run/containerd/containerd.sock" $'path: /run/containerd/containerd.sock\n      timeuot: 2m'
refused git commit --all --message "Wait longer for containerd"

say "That has one right answer, so --fix makes the edit."
run deck-git lint --fix
run git commit --all --message "Wait longer for containerd"
