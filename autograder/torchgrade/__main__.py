from torchgrade.cli import main

main()
