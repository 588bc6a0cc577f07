# The models of `real`, on the strings that `wildtext fetch corpus` downloads.
extends: real
