from keima._program import main

main()
