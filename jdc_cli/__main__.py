from jdc_cli.cli.main import main

main()
