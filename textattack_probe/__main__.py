from textattack_probe.cli import main

main()
