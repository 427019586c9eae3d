from satcurl.cli.main import run

run()
