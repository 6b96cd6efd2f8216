"""One folder for each lesson. A lesson may use the kit, the engines and earlier lessons."""
