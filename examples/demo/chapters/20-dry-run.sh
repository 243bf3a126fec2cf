chapter "What would only fail on site"

say "worker-2 moves, and its new address gets the wrong key. Every file is still valid, so Deck's own lint passes."
replace workflows/vars.yaml "address: 192.168.40.22" "adress: 192.168.40.32"
replace workflows/vars.yaml "via: 192.168.40.22" "via: 192.168.40.32"
refused git commit --all --message "Move worker-2"

say "Mended by hand, it goes in."
replace workflows/vars.yaml "adress:" "address:"
run git commit --all --message "Move worker-2"
