from hwperf.cli import main

main()
