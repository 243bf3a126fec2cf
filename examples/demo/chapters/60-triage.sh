chapter "Before writing a step, and after one fails"

say "What do we have already?"
run deck-git suggest "enable IP forwarding"

say "Two commits touch vars.yaml. Only one changes what a worker does."
replace workflows/vars.yaml "joinFile: /etc/kubernetes/join-command" "joinFile: /run/join-command"
run git commit --quiet --all --message "Keep the join command off the disk"
replace workflows/vars.yaml "  podNetwork:" $'  # Agreed with the network team.\n  podNetwork:'
run git commit --quiet --all --message "Say who chose the pod network"

say "A worker fails on site, and the operator brings back the end of the log."
cat >"$scratch/apply.log" <<'LOG'
level=error component=apply event=step_failed phase=cluster step=join-cluster status=failed
level=error component=cli event=command_failed error="step join-cluster (JoinKubeadm): E_INSTALL_KUBEADM_JOIN_FILE_NOT_FOUND: join file not found"
LOG
run deck-git triage ../apply.log
