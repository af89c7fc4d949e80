from moodtide.cli import main

main()
