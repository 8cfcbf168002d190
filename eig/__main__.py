from eig.cli import main

main()
