from roost.app.cli.main import main

main()
