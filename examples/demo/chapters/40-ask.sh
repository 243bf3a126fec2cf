chapter "From a sentence to files that passed the gate"

say "With no model, a question about a step kind is answered from the catalog."
run deck-git ask "what does Swap do?"

say "What decides correctness is asked, never invented. The workspace shows the OS families, so only the rest is open."
expect 3 deck-git ask plan "an HA kubeadm cluster"

say "A script stands in for the model here. It misspells a variable and tries to finish; the gate sends it back."
with-scripted-model() { python3 "$demo/scripted_model.py" "$@"; }
run with-scripted-model deck-git ask --create --merge "a scenario named motd that shows the address of each node"
