chapter "The bot's plan and comment"

# On a forge the bot does this itself. Here the plan is made by `ask plan`, and the comment by the bot's own code.
show_comment() {
  printf '\n'
  "$(dirname "$(command -v deck-git)")/python" "$demo/comment.py" | sed 's/^/  | /'
}

say "An issue asks for a new scenario. With no model, code makes the plan that the draft pull request shows."
git switch --quiet --create deck/issue-1
expect 3 deck-git ask plan "Create an HA kubeadm cluster in a new scenario named edge"
cp .deck/plan/latest.json .deck/plan/issue-1.json
git add --force .deck/plan/issue-1.json
git commit --quiet --no-verify --message "Plan issue 1"

say "The bot keeps one comment on that pull request. It always tells the next step."
show_comment

say "On anyone's pull request, the same comment gives the gate's verdict and the effect on each host."
git switch --quiet --create move-worker-1 main
replace workflows/vars.yaml "address: 192.168.40.21" "address: 192.168.40.31"
replace workflows/vars.yaml "via: 192.168.40.21" "via: 192.168.40.31"
git commit --quiet --all --no-verify --message "Move worker-1"
show_comment
git switch --quiet main
